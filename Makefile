# Builds $(BUILD)/spectrial and libspectrial. Installs nothing unless asked to.
BUILD ?= build
# Choices that last from one make to the next, such as the tools of `./bootstrap --conda`.
CONFIG := $(wildcard $(BUILD)/config.mk)
include $(CONFIG)

CFLAGS ?= -O2 -g1
PKG_CONFIG ?= pkg-config
VERSION := $(shell sed -n 's/^.define SPECTRIAL_VERSION "\(.*\)"/\1/p' include/spectrial.h)

# Name other pkg-config packages, or set DEPS_CFLAGS and DEPS_LIBS outright. Those in PLAIN_LIBS
# have no usable pkg-config file, and are linked as -lNAME.
BLAS_PACKAGES ?= openblas lapacke
MPI_PACKAGES ?= $(if $(filter no,$(MPI)),,ompi-c scalapack-openmpi)
PACKAGES := $(filter-out $(PLAIN_LIBS),$(BLAS_PACKAGES) $(MPI_PACKAGES) glib-2.0 netcdf yaml-0.1 \
                jansson libxml-2.0 zlib libdeflate libzip matio libpng libcrypto)
ifndef DEPS_CFLAGS
DEPS_CFLAGS := $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) gsl))
endif
ifndef DEPS_LIBS
# GSL's own CBLAS is left out, so that GSL calls the fast one.
DEPS_LIBS := $(PLAIN_LIBS:%=-l%) $(shell $(PKG_CONFIG) --libs $(PACKAGES)) \
             $(filter-out -lgslcblas,$(shell $(PKG_CONFIG) --libs gsl))
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
            -Wformat=2 -Wvla -Wundef -Wwrite-strings $(if $(WERROR),-Werror)
LANGUAGE := -std=c11 -D_GNU_SOURCE -Iinclude -Isrc -I. $(DEPS_CFLAGS) $(CPPFLAGS)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
                               -fno-omit-frame-pointer)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -fPIC -fvisibility=hidden -fno-math-errno -pthread \
          -MMD -MP $(CFLAGS) $(SANITIZERS)
LINK = $(CC) $(CFLAGS) $(SANITIZERS) -pthread -Wl,--as-needed $(LDFLAGS)
LIBS = $(DEPS_LIBS) -ldl -lm

# Kernels are compiled once per instruction set; src/kernels/isa.c picks one at run time.
ISAS := base $(if $(filter x86_64%,$(shell $(CC) -dumpmachine)),avx2 avx512)
ISA_FLAGS_base := -DISA=base -DVEC_BYTES=16
ISA_FLAGS_avx2 := -DISA=avx2 -DVEC_BYTES=32 -mavx2 -mfma
ISA_FLAGS_avx512 := -DISA=avx512 -DVEC_BYTES=64 -mavx512f -mavx512dq -mavx512vl -mfma

SOURCES := $(sort $(wildcard src/*/*.c src/*/*/*.c analysis/*/*.c analysis/*/*/*.c))
MPI_SOURCES := $(addprefix src/parallel/,messages.c scalapack.c share_cohort.c team.c)
SOURCES := $(filter-out $(if $(filter no,$(MPI)),$(MPI_SOURCES),%/without_mpi.c),$(SOURCES))
KERNEL_SOURCES := $(filter-out src/kernels/isa.c,$(filter src/kernels/%,$(SOURCES)))
# These are compiled for floats as well as doubles; see src/kernels/precision.h.
TYPED_KERNELS := $(filter $(patsubst %,src/kernels/%.c,cross lines multipliers rank_one skinny \
                                                     updates),$(SOURCES))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter src/cli/%,$(SOURCES)))
LIB_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/% $(KERNEL_SOURCES),$(SOURCES))) \
               $(foreach isa,$(ISAS),$(KERNEL_SOURCES:%.c=$(BUILD)/%.$(isa).o) \
                                     $(TYPED_KERNELS:%.c=$(BUILD)/%.single_$(isa).o))
# Every symbol, for the program and the tests.
INTERNAL_LIB := $(BUILD)/internal.a

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/spectrial

$(BUILD)/spectrial: $(CLI_OBJECTS) $(INTERNAL_LIB)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(LIBS)

$(INTERNAL_LIB): $(LIB_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c $(CONFIG)
	@mkdir -p $(@D) && echo "CC $<"
	@$(COMPILE) -c -o $@ $<

define kernel_rule
$(BUILD)/%.$(1).o: %.c $(CONFIG)
	@mkdir -p $$(@D) && echo "CC $$< ($(1))"
	@$$(COMPILE) -ffp-contract=fast $(2) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call kernel_rule,$(isa),$(ISA_FLAGS_$(isa)))) \
    $(eval $(call kernel_rule,single_$(isa),$(ISA_FLAGS_$(isa)) -DSINGLE -Wdouble-promotion)))

clean:
	rm -rf $(BUILD)

include $(wildcard make/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)

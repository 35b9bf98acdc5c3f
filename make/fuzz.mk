# make fuzz: each libFuzzer target in tests/fuzz, under ASan and UBSan, for FUZZ_SECONDS.
# `make fuzz/NAME` runs tests/fuzz/fuzz_NAME.c alone; it starts from tests/fuzz/seeds/NAME, or from
# what tests/fuzz/seed_NAME.py writes, and uses tests/fuzz/NAME.dict. Findings land in FUZZ_BUILD.
FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang
FUZZ_BUILD ?= $(BUILD)/fuzz
FUZZ_FLAGS ?= -max_len=16384 -timeout=20 -print_final_stats=1
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_RUNS := $(addprefix fuzz/,$(FUZZ_NAMES))
# Only the fuzzers that are asked for are linked.
FUZZ_WANTED := $(or $(notdir $(filter $(FUZZ_RUNS),$(MAKECMDGOALS))),$(FUZZ_NAMES))
# Only what parses is instrumented, since the methods' unrolled kernels take minutes under the
# sanitizers. The rest comes from the ordinary library.
FUZZ_LAYERS := $(addprefix src/,core settings io formats import steps store)
FUZZ_KERNELS = $(shell grep -rhoE 'kernels/[a-z0-9_]+' $(FUZZ_LAYERS)) kernels/isa
FUZZ_FILES = $(FUZZ_KERNELS) pipeline/counts design/problems pipeline/variants
FUZZ_SOURCES = $(filter $(addsuffix /%,$(FUZZ_LAYERS)) $(FUZZ_FILES:%=src/%.c),$(SOURCES))
FUZZ_MAKE = $(MAKE) --no-print-directory BUILD=$(FUZZ_BUILD) CC='$(FUZZ_CC)' CFLAGS='-O1 -g1' \
            SANITIZE=fuzzer-no-link,address,undefined SOURCES='$(FUZZ_SOURCES)' \
            FUZZ_REST=$(INTERNAL_LIB)

$(FUZZ_NAMES:%=$(BUILD)/fuzz_%): $(BUILD)/%: $(BUILD)/tests/fuzz/%.o $(INTERNAL_LIB)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(FUZZ_REST) $(LIBS)

.PHONY: fuzz fuzzers $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)

fuzzers: $(INTERNAL_LIB)
	+@$(FUZZ_MAKE) $(FUZZ_WANTED:%=$(FUZZ_BUILD)/fuzz_%)

$(FUZZ_RUNS): fuzz/%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	$(if $(wildcard tests/fuzz/seed_$*.py),$(PYTHON) tests/fuzz/seed_$*.py $(FUZZ_BUILD)/corpus/$*)
	ASAN_OPTIONS=allocator_may_return_null=1 G_SLICE=always-malloc $(FUZZ_BUILD)/fuzz_$* \
	    -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_FLAGS) \
	    $(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) \
	    $(FUZZ_BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*)

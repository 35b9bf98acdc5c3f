# The libraries; make install and uninstall (PREFIX, LIBDIR, PYTHONDIR, DESTDIR); make dist and deb.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
PYTHONDIR ?= $(PREFIX)/$(shell $(PYTHON) packaging/python_folder.py "$(PREFIX)" 2>/dev/null \
                               || echo lib/python3/dist-packages)
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)

# Raise it when a change to include/spectrial.h breaks programs that are already linked.
ABI := 0
SONAME := libspectrial.so.$(ABI)
SHARED_LIB := libspectrial.so.$(VERSION)

$(BUILD)/$(SHARED_LIB): $(LIB_OBJECTS) packaging/exports.map
	@echo "LINK $@"
	@$(LINK) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=packaging/exports.map -o $@ \
	    $(LIB_OBJECTS) $(LIBS)
	@ln -sf $(SHARED_LIB) $(BUILD)/$(SONAME) && ln -sf $(SONAME) $(BUILD)/libspectrial.so

# As one object, so that internal names can be local and never clash with a caller's.
$(BUILD)/libspectrial.a: $(LIB_OBJECTS)
	@echo "LINK $@"
	@$(CC) -r -nostdlib -o $(@:.a=.o) $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='spectrial_*' $(@:.a=.o)
	@rm -f $@ && $(AR) qcs $@ $(@:.a=.o)

$(BUILD)/packaging/describe: $(BUILD)/packaging/describe.o $(filter-out %/main.o,$(CLI_OBJECTS)) \
                             $(INTERNAL_LIB)
	@$(LINK) -o $@ $^ $(LIBS)

all: $(BUILD)/$(SHARED_LIB) $(BUILD)/libspectrial.a $(BUILD)/packaging/describe

# Laid out as in the source tree, so that the manual's links hold.
DATA_FILES := $(wildcard README.md CHANGELOG.md LICENSE docs/*.md docs/*.svg docs/*.png \
                         docs/*/*.md jobs/*.yaml slurm/*.sbatch examples/*.c include/*.h \
                         environment.yml packaging/debian-packages)
TO = $(DESTDIR)$(PREFIX)
TO_LIB = $(DESTDIR)$(LIBDIR)
TO_PYTHON = $(DESTDIR)$(PYTHONDIR)/spectrial
PYTHON_FILES := $(wildcard python/spectrial/*.py python/spectrial/py.typed)
TO_MAN = $(TO)/share/man/man1/spectrial.1
TO_COMPLETION = $(TO)/share/bash-completion/completions/spectrial
# $(call place,FILE,COMMAND) installs what the command prints.
place = install -D -m 644 /dev/null "$(1)" && $(2) >"$(1)"
# $(call fill,NAME,TEXT) has sed put the text in place of @NAME@.
fill = -e 's|@$(1)@|$(subst ','\'',$(subst &,\&,$(2)))|'

.PHONY: install uninstall dist deb
install: all
	$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path, without ~))
	install -D -m 755 $(BUILD)/spectrial "$(TO)/bin/spectrial"
	install -D -m 644 include/spectrial.h "$(TO)/include/spectrial.h"
	install -D -m 644 -t "$(TO_LIB)" $(BUILD)/$(SHARED_LIB) $(BUILD)/libspectrial.a
	ln -sf $(SHARED_LIB) "$(TO_LIB)/$(SONAME)"
	ln -sf $(SONAME) "$(TO_LIB)/libspectrial.so"
	install -D -m 644 -t "$(TO_PYTHON)" $(PYTHON_FILES)
	ln -sfr "$(TO_LIB)/$(SHARED_LIB)" "$(TO_PYTHON)/$(SONAME)"
	@$(call place,$(TO_LIB)/pkgconfig/spectrial.pc,sed $(call fill,PREFIX,$(PREFIX)) \
	    $(call fill,LIBDIR,$(LIBDIR)) $(call fill,VERSION,$(VERSION)) \
	    $(call fill,LIBS,$(strip $(LDFLAGS) $(LIBS))) packaging/spectrial.pc.in)
	@$(call place,$(TO_MAN),$(BUILD)/packaging/describe man "$(PREFIX)/share/spectrial")
	@$(call place,$(TO_COMPLETION),$(BUILD)/packaging/describe completion)
	@set -e; for file in $(DATA_FILES); do \
	    install -D -m 644 $$file "$(TO)/share/spectrial/$$file"; done

# Whatever else has been put in share/spectrial stays.
uninstall:
	rm -f "$(TO)/bin/spectrial" "$(TO)/include/spectrial.h" "$(TO_MAN)" "$(TO_COMPLETION)"
	rm -f $(patsubst %,"$(TO_LIB)/%",$(SHARED_LIB) $(SONAME) libspectrial.so libspectrial.a \
	    pkgconfig/spectrial.pc)
	rm -f $(patsubst %,"$(TO_PYTHON)/%",$(notdir $(PYTHON_FILES)) $(SONAME))
	@# An empty folder would still import.
	@rm -rf "$(TO_PYTHON)/__pycache__"; rmdir "$(TO_PYTHON)" 2>/dev/null || true
	@rm -f $(DATA_FILES:%="$(TO)/share/spectrial/%")
	@[ ! -d "$(TO)/share/spectrial" ] || find "$(TO)/share/spectrial" -type d -empty -delete

# Of the last commit, so that nobody's spectra can slip in.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=spectrial-$(VERSION)/ -o $(BUILD)/spectrial-$(VERSION).tar.gz HEAD

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s -o all install DESTDIR=$(BUILD)/deb/debian/spectrial PREFIX=/usr LIBDIR=/usr/lib \
	    PYTHONDIR=/usr/lib/python3/dist-packages
	packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)

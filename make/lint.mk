# make lint: layout, static analysis and script checks. `make tidy/FILE.c` checks one file.
C_FILES := $(shell find include src analysis tests examples packaging -name '*.[ch]')
TIDY := $(addprefix tidy/,$(filter %.c,$(C_FILES)))
SHELL_SCRIPTS = $(shell grep -rlE '^.!.*(/| )(ba)?sh\b' \
                  $(wildcard bootstrap .ci slurm tests packaging))

# The default search of each function's paths would take longer than all the tests.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=10000

.PHONY: lint format $(TIDY)
lint: $(TIDY)
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck -x $(SHELL_SCRIPTS)
	ruff check --quiet .
	mypy --cache-dir=$(BUILD)/mypy

format:
	@clang-format -i $(C_FILES)

$(TIDY): tidy/%:
	@echo "TIDY $*"
	@clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics $(ANALYZER_BUDGET) \
	    $(if $(filter $(KERNEL_SOURCES),$*),$(ISA_FLAGS_$(lastword $(ISAS))))

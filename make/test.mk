# make test: the cmocka suites, then the end-to-end and oracle tests.
PYTHON ?= $(firstword $(wildcard $(CONDA_PREFIX:%=%/bin/python3) /usr/bin/python3) python3)
PYTEST_FLAGS ?= -n 2
E2E ?= tests/e2e

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
DRIVERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/drivers/*.c))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/unit/support/*.c))

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/%.o $(UNIT_SUPPORT) $(INTERNAL_LIB)
	@$(LINK) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

$(DRIVERS): $(BUILD)/%: $(BUILD)/%.o $(INTERNAL_LIB)
	@$(LINK) -o $@ $^ $(LIBS)

.PHONY: test test-unit test-e2e drivers
test: test-unit test-e2e
drivers: $(DRIVERS)

test-unit: $(UNIT_TESTS) $(BUILD)/tests/drivers/isas
	@set -e; for isa in $$($(BUILD)/tests/drivers/isas $(ISA_FILTER)); do for suite in $(UNIT_TESTS); do \
	    echo "$$suite ($$isa)"; SPECTRIAL_ISA=$$isa $$suite; done; done

test-e2e: all $(DRIVERS)
	SPECTRIAL_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q $(PYTEST_FLAGS) $(E2E)

# Under ASan, UBSan and LSan: the unit suites, on the widest instruction set, and the end-to-end
# tests of the readers and reports.
SANITIZED_E2E := $(patsubst %,tests/e2e/test_%.py,tables table_layouts feature_tables matlab \
                   mass_spectra unlike_scans raw_formats mr_spectra scanner_files foreign_formats \
                   damaged_files report delivery_report)
SANITIZED_MAKE = $(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized SANITIZE=address,undefined \
                 CFLAGS='-Og -g1'
.PHONY: test-sanitized
test-sanitized:
	+@$(SANITIZED_MAKE) ISA_FILTER='| tail -n 1' test-unit
	+@$(SANITIZED_MAKE) E2E='$(SANITIZED_E2E)' test-e2e

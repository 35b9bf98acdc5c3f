# submit carries the text of the batch script.
$(BUILD)/src/workflow/batch_script.o: slurm/study.sbatch

# The program itself, with system calls that tests can hold up or break.
$(BUILD)/tests/faulty-spectrial: $(BUILD)/tests/tools/faults.o $(CLI_OBJECTS) $(INTERNAL_LIB)
	@$(LINK) -o $@ $^ $(LIBS)

# The program as `make MPI=no` links it.
$(BUILD)/tests/spectrial-without-mpi: $(BUILD)/src/parallel/without_mpi.o $(CLI_OBJECTS) \
                                      $(filter-out $(MPI_SOURCES:%.c=$(BUILD)/%.o),$(LIB_OBJECTS))
	@$(LINK) -o $@ $^ $(filter-out -lmpi% -lscalapack%,$(LIBS))

drivers test-e2e: $(BUILD)/tests/faulty-spectrial $(BUILD)/tests/spectrial-without-mpi

# make test-threads: the scheduler and threads_run alone, under the thread sanitizer.
THREADED := $(addprefix src/parallel/,dealer.c pool.c messages.c schedule.c team.c) \
            $(addprefix src/core/,cores.c error.c libraries.c threads.c)

$(BUILD)/tests/%-tsan: tests/unit/test_%.c $(THREADED) $(wildcard src/parallel/*.h src/core/*.h)
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) -O1 -g -fsanitize=thread -Wl,--as-needed $(LDFLAGS) -o $@ $(filter %.c,$^) \
	    $(LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

.PHONY: test-threads
test-threads: $(BUILD)/tests/schedule-tsan $(BUILD)/tests/threads-tsan
	set -e; for suite in $^; do G_SLICE=always-malloc $$suite; done

# MPI's own leaks are recognised by their whole stacks, which are slow to take: only ranks do.
ifdef SANITIZE
export LSAN_OPTIONS ?= suppressions=$(CURDIR)/tests/tools/lsan.supp:print_suppressions=0
export OMPI_MCA_mca_base_env_list ?= ASAN_OPTIONS=fast_unwind_on_malloc=0
endif

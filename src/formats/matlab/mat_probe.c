#include "formats/matlab/mat_probe.h"

#include <errno.h>
#include <matio.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "formats/matlab/mat_image.h"

/* Far more processor time than a sound file of nothing but small cells needs. */
static const double LEAST_SECONDS = 2, SECONDS_PER_BYTE = 2e-6;
/* Arrays up to this size may lie in their own header, whose length HDF5 does not check. */
enum { COMPACT_BYTES = 1 << 16 };

static void load_fragile(mat_t *mat, matvar_t *value, int depth)
{
    if (!value || depth > MAT_MAX_DEPTH)
        return;
    double count = mat_count_elements(value);
    if (value->class_type == MAT_C_STRUCT) {
        for (unsigned i = 0; count == 1 && value->data && i < Mat_VarGetNumberOfFields(value); i++)
            load_fragile(mat, Mat_VarGetStructFieldByIndex(value, i, 0), depth + 1);
    } else if (count <= COMPACT_BYTES) {
        Mat_VarReadDataAll(mat, value);
    }
}

static void try_reading(const char *path, rlim_t seconds)
{
    /* The child must die quietly: no core file, and no handler of MPI's or the caller's. */
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    close(STDERR_FILENO);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    mat_t *mat = Mat_Open(path, MAT_ACC_RDONLY);
    for (matvar_t *top; mat && (top = Mat_VarReadNextInfo(mat)); Mat_VarFree(top))
        load_fragile(mat, top, 0);
}

/* The verdict is left in shared memory: a caller that ignores SIGCHLD would lose an exit status. */
bool mat_probe_survives(const char *path, double file_bytes)
{
    volatile bool *finished =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (finished == MAP_FAILED)
        return true;
    pid_t child = fork();
    if (child == 0) {
        try_reading(path, (rlim_t)(LEAST_SECONDS + SECONDS_PER_BYTE * file_bytes));
        *finished = true;
        (void)raise(SIGKILL);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    bool survived = child < 0 || *finished;
    munmap((void *)finished, sizeof(bool));
    return survived;
}

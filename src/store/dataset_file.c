#include "store/dataset_file.h"

#include <errno.h>
#include <fcntl.h>
#include <netcdf.h>
#include <unistd.h>

#include "store/dataset_write.h"
#include "store/hdf5.h"
#include "store/seal.h"
#include "store/staged.h"

struct DatasetFile {
    const Dataset *dataset;
    char *path;
    Staged staged;
    int id;         /* 0 unless NetCDF has it open */
    Dataset *start; /* borrows the dimensions and variables that the dataset had at first */
    guint written;  /* variables outside the groups */
    off_t bytes;    /* at most, of those */
};

DatasetFile *dataset_file_new(const Dataset *dataset, const char *path)
{
    DatasetFile file = {.dataset = dataset, .path = g_strdup(path), .start = dataset_new(NULL)};
    g_ptr_array_set_free_func(file.start->dimensions, NULL);
    g_ptr_array_set_free_func(file.start->variables, NULL);
    g_ptr_array_extend(file.start->dimensions, dataset->dimensions, NULL, NULL);
    g_ptr_array_extend(file.start->variables, dataset->variables, NULL, NULL);
    return g_memdup2(&file, sizeof file);
}

static int close_file(DatasetFile *file)
{
    hdf5_lock();
    int status = file->id ? nc_close(file->id) : NC_NOERR;
    hdf5_unlock();
    file->id = 0;
    return status;
}

void dataset_file_free(DatasetFile *file)
{
    if (!file)
        return;
    close_file(file);
    staged_discard(&file->staged);
    dataset_free(file->start);
    g_free(file->path);
    g_free(file);
}

/* HDF5 neither explains nor survives a full disk, so ask for the room first, in a file beside it.
 * Returns an errno. */
static int check_room(const DatasetFile *file, off_t more)
{
    g_auto(Staged) probe = {0};
    if (!staged_open(file->path, &probe, &(Error){0}))
        return 0; /* HDF5 will say why */
    int fd = open(probe.temporary, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    int cause = fallocate(fd, 0, file->bytes, more) ? errno : 0;
    close(fd);
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? cause : 0;
}

/* nc_strerror also knows errno values. */
static bool check_status(const DatasetFile *file, int status, Error *err)
{
    return !status
           || error_set(err, ERROR_SYSTEM, "cannot write %s: %s", file->path, nc_strerror(status));
}

static bool extend(DatasetFile *file, const Dataset *dataset, Error *err)
{
    if (!file->id && !staged_open(file->path, &file->staged, err))
        return false;
    off_t more = dataset_file_bytes(dataset, file->written);
    int status = check_room(file, more);
    hdf5_lock();
    if (!status && !file->id)
        status = nc_create(file->staged.temporary, NC_NETCDF4 | NC_CLOBBER, &file->id);
    if (!status)
        status = dataset_write(file->id, dataset, file->written);
    hdf5_unlock();
    file->written = dataset->variables->len;
    file->bytes += more;
    return check_status(file, status, err);
}

bool dataset_file_start(DatasetFile *file, Error *err)
{
    return extend(file, file->start, err);
}

bool dataset_file_finish(DatasetFile *file, Error *err)
{
    return extend(file, file->dataset, err) && check_status(file, close_file(file), err)
           && (seal_append(file->staged.temporary, err)
               || error_wrap(err, "cannot write %s", file->path))
           && staged_commit(&file->staged, err);
}

bool dataset_save(const Dataset *dataset, const char *path, Error *err)
{
    g_autoptr(DatasetFile) file = dataset_file_new(dataset, path);
    return dataset_file_finish(file, err);
}

/* Access to HDF5, which is not thread-safe and prints its errors. NetCDF and matio both call it. */
#pragma once

/** Waits for other threads, and silences HDF5. */
void hdf5_lock(void);
/** Gives the host program's own error handler back, if it had one. */
void hdf5_unlock(void);

/* A lock file that works without the file system's help, and that a crash leaves harmless.
 *
 * The holder rewrites it every second. Where flock works across the holders, that decides at once;
 * elsewhere a lock is stale if its process is gone or its heartbeat has stopped. */
#pragma once

#include "core/error.h"

typedef struct Lock Lock;

/** ERROR_INPUT if another process holds it. */
Lock *lock_take(const char *path, const Monitor *monitor, Error *err);
/** False if another process found the heartbeat stopped and took over. */
bool lock_is_held(const Lock *lock);
/** "process 12 on HOST" for the caller to free, or NULL if no live process holds it. Only reads. */
char *lock_holder(const char *path);
/** Leaves the file empty. */
void lock_release(Lock *lock);

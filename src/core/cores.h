/* How many cores a process should use. */
#pragma once

#include <sched.h>

/** The cores that this process may run on. */
cpu_set_t cores_allowed(void);
/** The share of process `index` among the `count` processes of a node: each core goes to one of
 * those that may run on it, as evenly as their bindings allow. At least one. */
int cores_share(const cpu_set_t *allowed, int count, int index);
/** `share`, or less where Slurm or a container's quota grants less than the bindings suggest. */
int cores_granted(int share, int processes);
/** The cores that a process may use when it shares them with no other rank. */
int cores_alone(void);

/* Whole-cohort eigenproblems spread over a team by ScaLAPACK. */
#pragma once

#include "linalg/distributed.h"
#include "parallel/team.h"
#include "settings/settings.h"

/** Collective. The Distribution for fits to `samples` spectra, or NULL where one process does
 * better or the `eigensolver` setting says so.
 *
 * Every rank passes it to the same fits of methods that have the trait DISTRIBUTES, in the same
 * order and from the thread that joined the team. Each such fit fails on all ranks or gives all a
 * model.
 */
Distribution *scalapack_open(Team *team, const Settings *settings, ptrdiff_t samples);
/** Collective; harmless for NULL. */
void scalapack_close(Distribution *distribution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Distribution, scalapack_close)

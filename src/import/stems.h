/* The parts that names share. A name is cut into runs of digits and runs of letters; letter case,
 * leading zeros and whatever separates the runs do not count. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GArray *runs; /* uint64_t: the hashes of every name's runs, name after name */
    int *starts;  /* per name, and one more */
    int count, longest;
} Stems;

/** A name may be NULL. */
Stems stems_of(char *const *names, int count);
void stems_free(Stems *stems);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stems, stems_free)

/** A hash of the name's runs from `first` up to `end`, which counts from the back unless it is
 * above 0; or 0 if there are none. */
uint64_t stems_hash(const Stems *stems, int name, int first, int end);

/* The labels of saved samples, as groups. */
#pragma once

#include "analysis/results/reader.h"

/** Samples sorted into groups by a label: sample i is in group of[i]. */
typedef struct {
    int count;
    const char **names;
    int *of, *sizes;
} Groups;

/** Groups in natural order, "2" before "10". Without the label there are none, and `of` is -1. */
Groups groups_read(Reader file, const char *label);
void groups_free(Groups *groups);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Groups, groups_free)

/** Without patients, each sample is one. */
static inline int patient_of(const Groups *patients, int sample)
{
    return patients->count ? patients->of[sample] : sample;
}

/** The indices of `names`, in the same natural order. The caller frees them. */
int *natural_indices(const Variable *names);

/** The patients among the samples whose `member` is `which`, or is any but -1 if `which` is -1. */
int count_patients(const Groups *patients, const int *member, int which, int samples);

/** What stands for a class, centre or batch, which may be blank. */
static inline const char *label_text(const char *label)
{
    return *label ? label : "(not given)";
}

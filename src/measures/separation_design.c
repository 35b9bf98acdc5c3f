/* Which pairs are compared, and which of them share a label under each permutation. */
#include "measures/separation_design.h"

#include <gsl/gsl_sort_int.h>

#include "measures/permute.h"

static int compare_folds(const void *a, const void *b, void *folds)
{
    return ((const int *)folds)[*(const int *)a] - ((const int *)folds)[*(const int *)b];
}

/* Random groups of spectra, rather than random pairs, let BLAS find the similarities. */
static void form_groups(SeparationDesign *design, const SeparationLabels *given, Rng *rng)
{
    const int *folds = given->folds, *classes = given->classes, *batches = given->batches;
    int n = 0;

    design->order = g_new0(int, given->count + 1);
    design->group_start = g_new0(int, given->count + 1);
    for (int i = 0; i < given->count && (classes || batches); i++)
        if (!(classes && classes[i] < 0) && !(batches && batches[i] < 0))
            design->order[n++] = i;
    design->count = n;
    rng_shuffle(rng, design->order, n);
    if (folds)
        g_qsort_with_data(design->order, n, sizeof(int), compare_folds, (void *)folds);
    for (int i = 1; i <= n; i++)
        if (i == n || i - design->group_start[design->group_count] == MAX(2, 2 * MOST_PAIRS / n)
            || (folds && folds[design->order[i]] != folds[design->order[i - 1]]))
            design->group_start[++design->group_count] = i;
}

static void list_pairs(SeparationDesign *design, const int *const labels[ROLES],
                       const int *patients)
{
    for (int g = 0; g < design->group_count; g++)
        for (int i = design->group_start[g]; i < design->group_start[g + 1]; i++)
            for (int j = i + 1; j < design->group_start[g + 1]; j++) {
                int a = design->order[i], b = design->order[j];
                Pair pair = {.first = i, .second = j};

                if (patients[a] == patients[b])
                    continue;
                for (int role = 0; role < ROLES; role++)
                    pair.flags |= (!labels[role] || labels[role][a] == labels[role][b]) << role;
                g_array_append_val(design->pairs, pair);
            }
}

static void choose_tested(SeparationDesign *design, Rng *rng)
{
    int total = (int)design->pairs->len;

    for (int i = 0; i < total; i++)
        if (rng_below(rng, total - i) < TESTED_PAIRS - design->tested_count) {
            Pair *pair = &g_array_index(design->pairs, Pair, i);

            pair->flags |= TESTED;
            pair->slot = design->tested_count++;
        }
}

/** Every draw's label at each place of the design's order, with the draws side by side. */
static int *draw_labels(const SeparationDesign *design, const int *const labels[ROLES],
                        const int *patients, int role, Rng *rng)
{
    ptrdiff_t n = design->count;
    const int *other = labels[ROLES - 1 - role];
    g_autofree int *members = g_memdup2(design->order, n * sizeof(int));
    g_autofree int *own = g_new0(int, n), *owners = g_new0(int, n), *strata = g_new0(int, n);
    g_autofree int *draw = g_new0(int, design->columns);

    gsl_sort_int(members, 1, n); /* a patient's sequence of labels is that of the cohort */
    for (int i = 0; i < n; i++) {
        own[i] = labels[role][members[i]];
        owners[i] = patients[members[i]];
        strata[i] = other ? other[members[i]] : 0;
    }
    g_autoptr(Permuter) permuter =
        permuter_new(own, owners, strata, (int)n, role == CLASS ? SWAP_SEQUENCES : SHUFFLE_WITHIN);
    g_autofree int *permuted = g_memdup2(own, n * sizeof(int));
    int *drawn = g_new0(int, n * design->stride);

    for (int b = 0; b < design->draws; b++) {
        for (int i = 0; i < n; i++)
            draw[members[i]] = permuted[i];
        for (ptrdiff_t i = 0; i < n; i++)
            drawn[i * design->stride + b] = draw[design->order[i]];
        permuter_draw(permuter, rng, permuted);
    }
    return drawn;
}

/* A loop of fixed length, which compilers turn into vector code. */
static void mark_sharing(const int *restrict first, const int *restrict second, uint8_t bit,
                         uint8_t *restrict bits, int *restrict counts)
{
    for (int b = 0; b < DRAW_LANES; b++) {
        bits[b] |= first[b] == second[b] ? bit : 0;
        counts[b] += first[b] == second[b];
    }
}

static void record_agreement(const SeparationDesign *design, const int *drawn, int role, Role *out)
{
    ptrdiff_t stride = design->stride;
    g_autofree int *sharing = g_new0(int, 2 * stride);
    double sizes[2] = {0};

    out->agreement = g_new0(uint8_t, (design->tested_count / BUNDLE + 1) * stride);
    out->offset = g_new0(double, stride);
    out->weight = g_new0(double, stride);
    for (guint i = 0; i < design->pairs->len; i++) {
        Pair pair = g_array_index(design->pairs, Pair, i);
        int stratum = stratum_of(pair.flags, role);

        if (!(pair.flags & TESTED))
            continue;
        sizes[stratum]++;
        for (ptrdiff_t b = 0; b < stride; b += DRAW_LANES)
            mark_sharing(drawn + pair.first * stride + b, drawn + pair.second * stride + b,
                         1U << pair.slot % BUNDLE, out->agreement + pair.slot / BUNDLE * stride + b,
                         sharing + stratum * stride + b);
    }
    for (int stratum = 0; stratum < 2; stratum++)
        for (ptrdiff_t b = 0; b < design->draws; b++) {
            double positives = sharing[stratum * stride + b];

            out->offset[b] += positives * (positives + 1);
            out->weight[b] += positives * (sizes[stratum] - positives);
        }
}

/* A cohort can have pairs enough, and yet too few of them within its folds. */
#define WHY(reason) (folded ? reason " within a held-out fold" : (reason))

static const char *why_undefined(const SeparationDesign *design, const int *labels, int role,
                                 bool folded)
{
    bool seen[2][2] = {{false}};

    if (!labels)
        return role == CLASS ? "the cohort has no classes" : "the cohort has no batches";
    for (guint i = 0; i < design->pairs->len; i++) {
        int flags = g_array_index(design->pairs, Pair, i).flags;

        seen[stratum_of(flags, role)][flags >> role & 1] = true;
    }
    if (design->pairs->len == 0)
        return WHY("fewer than two patients to compare");
    if (!seen[0][0] && !seen[1][0])
        return role == CLASS ? WHY("only one class") : WHY("only one batch");
    if (!seen[0][1] && !seen[1][1])
        return role == CLASS ? WHY("no two patients share a class")
                             : WHY("no two patients share a batch");
    return (seen[0][0] && seen[0][1]) || (seen[1][0] && seen[1][1]) ? NULL : WHY("confounded");
}

SeparationDesign *separation_design_new(const SeparationLabels *given)
{
    SeparationDesign *design = g_new0(SeparationDesign, 1);
    const int *const labels[ROLES] = {given->classes, given->batches};
    g_autofree int *patients = g_new0(int, given->count + 1);
    Rng rng = rng_named(given->seed, "separation");

    design->columns = given->count;
    design->draws = given->permutations + 1;
    design->stride = (design->draws + DRAW_LANES - 1) / DRAW_LANES * DRAW_LANES;
    design->pairs = g_array_new(false, false, sizeof(Pair));
    for (int i = 0; i < given->count; i++)
        patients[i] = given->patients ? given->patients[i] : i;
    form_groups(design, given, &rng);
    list_pairs(design, labels, patients);
    if (given->permutations > 0)
        choose_tested(design, &rng);
    for (int role = 0; role < ROLES; role++) {
        design->roles[role].reason =
            why_undefined(design, labels[role], role, given->folds != NULL);
        if (design->roles[role].reason || given->permutations == 0)
            continue;
        g_autofree int *drawn = draw_labels(design, labels, patients, role, &rng);

        record_agreement(design, drawn, role, &design->roles[role]);
    }
    return design;
}

void separation_design_free(SeparationDesign *design)
{
    if (!design)
        return;
    for (int role = 0; role < ROLES; role++) {
        g_free(design->roles[role].agreement);
        g_free(design->roles[role].offset);
        g_free(design->roles[role].weight);
    }
    g_array_unref(design->pairs);
    g_free(design->order);
    g_free(design->group_start);
    g_free(design);
}

#include "measures/metrics.h"

#include "core/sort.h"

/* Recall of each class; NaN for an absent one. The caller frees it. */
static double *recalls(const int *labels, const int *predicted, int count, int class_count)
{
    /* Row 0 takes the spectra that are left out, which spares a branch that cannot be foreseen. */
    g_autofree int *sizes = g_new0(int, class_count + 1), *hits = g_new0(int, class_count + 1);
    double *recall = g_new(double, class_count);
    for (int i = 0; i < count; i++) {
        int row = MAX(labels[i], -1) + 1;
        sizes[row]++;
        hits[row] += predicted[i] == labels[i];
    }
    for (int c = 0; c < class_count; c++)
        recall[c] = sizes[c + 1] ? (double)hits[c + 1] / sizes[c + 1] : NAN;
    return recall;
}

double metrics_ber(const int *labels, const int *predicted, int count, int class_count)
{
    g_autofree double *recall = recalls(labels, predicted, count, class_count);
    double errors = 0;
    int present = 0;
    for (int c = 0; c < class_count; c++) {
        present += !isnan(recall[c]);
        errors += isnan(recall[c]) ? 0 : 1 - recall[c];
    }
    return present ? errors / present : NAN;
}

struct Units {
    const int *labels;
    int spectra, class_count;
    int labelled, *members, *unit_of; /* the labelled spectra, and the unit of each */
    int count, *first;                /* units are in order of class; class c's start at first[c] */
    int *sizes, *cluster_of;          /* a unit's spectra, and its patient among those present */
    int clusters;
};

void units_free(Units *units)
{
    if (!units)
        return;
    g_free(units->members);
    g_free(units->unit_of);
    g_free(units->first);
    g_free(units->sizes);
    g_free(units->cluster_of);
    g_free(units);
}

Units *units_new(const int *labels, const int *patients, int count, int class_count)
{
    Units units = {labels,
                   count,
                   class_count,
                   .members = g_new(int, count),
                   .unit_of = g_new(int, count),
                   .first = g_new0(int, class_count + 1),
                   .sizes = g_new0(int, count),
                   .cluster_of = g_new(int, count)};
    g_autofree int *sizes = g_new0(int, class_count), *cluster = g_new0(int, count);
    g_autofree int *latest = ints_filled(count, -1);
    units.labelled = sort_by_label(labels, count, class_count, sizes, units.members);
    for (int m = 0; m < units.labelled; m++)
        cluster[patients[units.members[m]]] = 1;
    for (int patient = 0; patient < count; patient++) {
        int present = cluster[patient];
        cluster[patient] = units.clusters;
        units.clusters += present;
    }
    for (int c = 0, m = 0; c < class_count; units.first[++c] = units.count)
        for (int end = m + sizes[c]; m < end; m++) {
            int patient = patients[units.members[m]];
            if (latest[patient] < units.first[c])
                latest[patient] = units.count++;
            units.unit_of[m] = latest[patient];
            units.sizes[latest[patient]]++;
            units.cluster_of[latest[patient]] = cluster[patient];
        }
    return g_memdup2(&units, sizeof units);
}

/* Each unit's mean log-odds, class after class. */
static double *score_units(const Units *units, View log_odds)
{
    double *scores = g_new0(double, (size_t)units->count * units->class_count);
    for (int m = 0; m < units->labelled; m++) {
        const double *own = view_column(log_odds, units->members[m]);
        int unit = units->unit_of[m], size = units->sizes[unit];
        for (ptrdiff_t c = 0; c < units->class_count; c++)
            scores[c * units->count + unit] += own[c] / size;
    }
    return scores;
}

/* A patient's units on each side (negative, positive), and their summed placement values. */
typedef struct {
    double placements[2];
    int units[2];
} Cluster;

/* Only the positives are sorted, so all the classes together sort each unit once. */
static void place_units(const Units *units, const double *scores, int positive_class,
                        const int *sides, Cluster *clusters)
{
    int first = units->first[positive_class], count = sides[1];
    g_autofree double *positives = g_new(double, count + 1);
    memcpy(positives, scores + first, sizeof(double) * count);
    sort_reals(positives, count);
    positives[count] = NAN;
    g_autofree int *below = count_below(positives, count, scores, units->count);
    /* At the first of each run of equal positives: its length, and twice the negatives that it
     * beats, a tie counting once. */
    g_autofree int *run = g_new0(int, count + 1), *beaten = g_new0(int, count + 1);
    for (int u = first; u < first + count; u++)
        run[below[u]]++;
    for (int negative = 0; negative < sides[0]; negative++) {
        int u = negative < first ? negative : negative + count;
        int tied = positives[below[u]] == scores[u] ? run[below[u]] : 0;
        Cluster *cluster = &clusters[units->cluster_of[u]];
        cluster->placements[0] += 1 - (below[u] + tied / 2.0) / sides[1];
        cluster->units[0]++;
        beaten[below[u]]++;
        beaten[below[u] + tied]++;
    }
    for (int i = 0; i < count; i++)
        beaten[i + 1] += beaten[i];
    for (int u = first; u < first + count; u++) {
        clusters[units->cluster_of[u]].placements[1] += beaten[below[u]] / 2.0 / sides[0];
        clusters[units->cluster_of[u]].units[1]++;
    }
}

static void estimate_auc(const Cluster *clusters, int count, const int *sides, ClassMetrics *out)
{
    double auc = 0, squares[2] = {0}, cross = 0, everyone = count;
    int patients[2] = {0};
    for (int i = 0; i < count; i++)
        auc += clusters[i].placements[1];
    auc /= sides[1];
    for (int i = 0; i < count; i++) {
        double excess[2];
        for (int side = 0; side < 2; side++) {
            excess[side] =
                (clusters[i].placements[side] - clusters[i].units[side] * auc) / sides[side];
            squares[side] += excess[side] * excess[side];
            patients[side] += clusters[i].units[side] > 0;
        }
        cross += excess[0] * excess[1];
    }
    out->auc = auc;
    if (patients[0] < 2 || patients[1] < 2)
        return;
    double variance = squares[0] * patients[0] / (patients[0] - 1)
                      + squares[1] * patients[1] / (patients[1] - 1)
                      + 2 * cross * everyone / (everyone - 1);
    double half_width = NORMAL_95 * sqrt(fmax(variance, 0));
    out->auc_low = fmax(auc - half_width, 0);
    out->auc_high = fmin(auc + half_width, 1);
}

void metrics_by_class(const Units *units, const int *predicted, View log_odds,
                      ClassMetrics *metrics)
{
    g_autofree double *recall =
        recalls(units->labels, predicted, units->spectra, units->class_count);
    g_autofree double *scores = score_units(units, log_odds);
    g_autofree Cluster *clusters = g_new(Cluster, units->clusters);
    for (int c = 0; c < units->class_count; c++) {
        int positives = units->first[c + 1] - units->first[c];
        const int sides[2] = {units->count - positives, positives};
        metrics[c] = (ClassMetrics){recall[c], NAN, NAN, NAN};
        if (!sides[0] || !sides[1])
            continue;
        memset(clusters, 0, sizeof *clusters * units->clusters);
        place_units(units, scores + (ptrdiff_t)c * units->count, c, sides, clusters);
        estimate_auc(clusters, units->clusters, sides, &metrics[c]);
    }
}

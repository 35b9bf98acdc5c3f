#include "analysis/study/peaks.h"

#include <gsl/gsl_sort.h>
#include <string.h>

#include "analysis/study/peak_tests.h"
#include "core/sort.h"
#include "kernels/scaling.h"
#include "linalg/dense.h"

/* Peaks kept per class, and how many of them count as leading in a training set. */
enum { PEAKS = 30, LEADING_PEAKS = 10 };
/* The rows of ClassPeaks.values that follow the peaks. */
enum { AT_SCORES = PEAKS, AT_CLASS, VALUE_ROWS };

/* Two lines are apart if the covariance between them falls below this share of the smaller. */
static const double VALLEY = 2.0 / 3;

#define BY_PEAK "problem class peak"

static const struct {
    const char *name;
    ValueType type;
    const char *dimensions, *meaning;
} variables[] = {
    {"class_pattern", TYPE_FLOAT, "problem class point",
     "correlation with the class's score under the winner"},
    {"peak_point", TYPE_INT, BY_PEAK, "its top: index into point"},
    {"peak_first", TYPE_INT, BY_PEAK, "its first point"},
    {"peak_last", TYPE_INT, BY_PEAK, "its last point"},
    {"peak_importance", TYPE_DOUBLE, BY_PEAK,
     "signed geometric mean of its correlations with the score and with the class"},
    {"peak_effect", TYPE_DOUBLE, BY_PEAK, "Cohen's d of the class against the rest, by patient"},
    {"peak_effect_low", TYPE_DOUBLE, BY_PEAK, "lower 95% limit"},
    {"peak_effect_high", TYPE_DOUBLE, BY_PEAK, "upper 95% limit"},
    {"peak_stability", TYPE_DOUBLE, BY_PEAK,
     "share of the training sets in which it is among the class's first ten"},
    {"peak_centres", TYPE_INT, BY_PEAK, "centres that have the class and another"},
    {"peak_centres_agreeing", TYPE_INT, BY_PEAK, "those at which it has the same direction"},
    {"peak_p", TYPE_DOUBLE, BY_PEAK,
     "p of a rank test by patient, adjusted for every point and class"}};

/** One class of one problem. */
typedef struct {
    const SavedStudy *study;
    const Members *members;
    const Axis *axis;
    View spectra;
    const int *columns; /* per sample */
    int class;
    const double *scores;     /* per column */
    const double *covariance; /* per point, with the scores */
    double *importance;       /* per point */
    int count, tops[PEAKS];
    double *values; /* per peak and member: the intensity at its top */
} ClassPeaks;

static void put(const ClassPeaks *peaks, const char *name, int index, double value)
{
    Variable *variable = dataset_find(peaks->study->file.dataset, name);

    variable_put(variable, AT(variable, peaks->members->problem, peaks->class, index), value);
}

/* A point matters if the classifier follows it and the classes differ there, in one direction. */
static double importance_of(double with_scores, double with_class)
{
    return with_scores * with_class > 0 ? copysign(sqrt(with_scores * with_class), with_class) : 0;
}

bool joins_next_point(const Axis *axis, ptrdiff_t i)
{
    for (int b = 1; b < axis->block_count; b++)
        if (axis->blocks[b].start == i + 1)
            return false;
    return i >= 0 && i + 1 < axis->count && axis_has_neighbours(axis)
           && !axis_has_gap_after(axis->values, axis->count, i);
}

typedef struct {
    ptrdiff_t first, top, last;
} Extent;

static double height(const ClassPeaks *peaks, ptrdiff_t point)
{
    return fabs(peaks->covariance[point]);
}

/* Whether the point beside `at` keeps half the importance of `apex`. */
static bool continues(const ClassPeaks *peaks, ptrdiff_t apex, ptrdiff_t at, int step)
{
    return joins_next_point(peaks->axis, step < 0 ? at - 1 : at)
           && peaks->importance[at + step] / peaks->importance[apex] >= 0.5;
}

/* The floor of the first valley on the way from `top` to `end`; else `end`. */
static ptrdiff_t valley_towards(const ClassPeaks *peaks, ptrdiff_t top, ptrdiff_t end)
{
    for (ptrdiff_t at = top, lowest = top; at != end;) {
        at += end > top ? 1 : -1;
        lowest = height(peaks, at) < height(peaks, lowest) ? at : lowest;
        if (height(peaks, lowest) < VALLEY * fmin(height(peaks, top), height(peaks, at)))
            return lowest;
    }
    return end;
}

/* Correlations are nearly flat across a line and its neighbours, so the covariance finds its top
 * and where the next begins. */
static Extent extent_near(const ClassPeaks *peaks, const bool *taken, ptrdiff_t apex)
{
    ptrdiff_t first = apex, top = apex, last = apex;

    while (continues(peaks, apex, first, -1) && !taken[first - 1])
        first--;
    while (continues(peaks, apex, last, 1) && !taken[last + 1])
        last++;
    for (ptrdiff_t at = first; at <= last; at++)
        if (peaks->importance[at] / peaks->importance[apex] >= 0.75
            && height(peaks, at) > height(peaks, top))
            top = at;
    return (Extent){valley_towards(peaks, top, first), top, valley_towards(peaks, top, last)};
}

/* Whether it runs into an earlier peak at `end`, with no valley between them. */
static bool is_shoulder(const ClassPeaks *peaks, const bool *taken, ptrdiff_t top, ptrdiff_t end,
                        int step)
{
    return continues(peaks, top, end, step) && taken[end + step]
           && height(peaks, end + step) >= VALLEY * height(peaks, top);
}

static void take_peak(ClassPeaks *peaks, bool *taken, Extent peak)
{
    double importance = 0;

    for (ptrdiff_t at = peak.first; at <= peak.last; at++) {
        taken[at] = true;
        importance =
            fabs(peaks->importance[at]) > fabs(importance) ? peaks->importance[at] : importance;
    }
    if (is_shoulder(peaks, taken, peak.top, peak.first, -1)
        || is_shoulder(peaks, taken, peak.top, peak.last, 1))
        return;
    put(peaks, "peak_point", peaks->count, (double)peak.top);
    put(peaks, "peak_first", peaks->count, (double)peak.first);
    put(peaks, "peak_last", peaks->count, (double)peak.last);
    put(peaks, "peak_importance", peaks->count, importance);
    peaks->tops[peaks->count++] = (int)peak.top;
}

static void merge_points(ClassPeaks *peaks)
{
    ptrdiff_t points = peaks->spectra.rows;
    g_autofree bool *taken = g_new0(bool, points);
    g_autofree double *keys = g_new(double, points);
    g_autofree size_t *order = g_new(size_t, points);

    /* With two classes, what is lower in one is the other's peak. */
    for (ptrdiff_t i = 0; i < points; i++)
        keys[i] =
            peaks->members->class_count == 2 ? -peaks->importance[i] : -fabs(peaks->importance[i]);
    gsl_sort_index(order, keys, 1, points);
    for (ptrdiff_t i = 0; i < points && keys[order[i]] < 0; i++)
        while (!taken[order[i]] && peaks->count < PEAKS)
            take_peak(peaks, taken, extent_near(peaks, taken, (ptrdiff_t)order[i]));
}

static const double *peak_values(const ClassPeaks *peaks, int peak)
{
    return peaks->values + (ptrdiff_t)peak * peaks->members->count;
}

/* Centres the `count` chosen entries of `from` into `to`, and scales them to unit length. Those of
 * a constant vector become 0. */
static void standardise(const double *from, const int *chosen, int count, double *to)
{
    double sum = 0;

    /* About the first entry, so that constant ones leave exact zeros. */
    for (int i = 0; i < count; i++)
        sum += to[i] = from[chosen[i]] - from[chosen[0]];
    for (int i = 0; i < count; i++)
        to[i] -= sum / count;
    double length = dense_norm(to, count);

    DISPATCH(multiply_by)(to, length > 0 ? 1 / length : 0, count);
}

/* Each peak's correlations, among the n `chosen` members, with the scores and with the class. */
static void correlate(const ClassPeaks *peaks, const int *chosen, int n, double *with_scores,
                      double *with_class)
{
    g_autofree double *scores = g_new(double, n), *belongs = g_new(double, n),
                      *own = g_new(double, n);

    standardise(peak_values(peaks, AT_SCORES), chosen, n, scores);
    standardise(peak_values(peaks, AT_CLASS), chosen, n, belongs);
    bool mixed = dense_norm(belongs, n) > 0;

    for (int p = 0; p < peaks->count; p++) {
        standardise(peak_values(peaks, p), chosen, n, own);
        with_scores[p] = dense_dot(own, scores, n);
        with_class[p] = mixed ? dense_dot(own, belongs, n) : NAN;
    }
}

static bool has_direction(const ClassPeaks *peaks, int peak, double value)
{
    return value * peaks->importance[peaks->tops[peak]] > 0;
}

static void put_stability(const ClassPeaks *peaks)
{
    const SavedStudy *study = peaks->study;
    const Members *members = peaks->members;
    g_autofree int *trains = g_new(int, members->count);
    double leads[PEAKS] = {0}, sizes[PEAKS], with_class[PEAKS], sets = 0;

    for (ptrdiff_t split = 0; split < split_count(study); split++) {
        const int16_t *folds =
            study->test_fold->shorts + AT(study->test_fold, members->problem, split / study->folds);

        if (study->test_count->ints[AT(study->test_count, members->problem) + split] <= 0)
            continue;
        int training = 0, fold = (int)(split % study->folds);

        for (int i = 0; i < members->count; i++) {
            trains[training] = i;
            training += folds[members->samples[i]] != fold;
        }
        correlate(peaks, trains, training, sizes, with_class);
        sets += peaks->count && !isnan(with_class[0]);
        for (int p = 0; p < peaks->count; p++)
            sizes[p] = has_direction(peaks, p, sizes[p])
                           ? fabs(importance_of(sizes[p], with_class[p]))
                           : 0;
        for (int p = 0; p < peaks->count; p++) {
            int ahead = 0;

            for (int other = 0; other < peaks->count; other++)
                ahead += sizes[other] > sizes[p];
            leads[p] += sizes[p] > 0 && ahead < LEADING_PEAKS;
        }
    }
    for (int p = 0; sets > 0 && p < peaks->count; p++)
        put(peaks, "peak_stability", p, leads[p] / sets);
}

static void put_centres(const ClassPeaks *peaks)
{
    const Groups *centres = &peaks->study->centres;
    int n = peaks->members->count;
    g_autofree int *centre_of = g_new(int, n), *order = g_new(int, n);
    g_autofree int *sizes = g_new0(int, centres->count + 1);
    double agreeing[PEAKS] = {0}, with_scores[PEAKS], with_class[PEAKS], compared = 0;

    if (centres->count < 2)
        return;
    for (int i = 0; i < n; i++)
        centre_of[i] = centres->of[peaks->members->samples[i]];
    sort_by_label(centre_of, n, centres->count, sizes, order);
    for (int centre = 0, first = 0; centre < centres->count; first += sizes[centre++]) {
        correlate(peaks, order + first, sizes[centre], with_scores, with_class);
        compared += peaks->count && !isnan(with_class[0]);
        for (int p = 0; p < peaks->count; p++)
            agreeing[p] += has_direction(peaks, p, with_class[p]);
    }
    for (int p = 0; p < peaks->count; p++) {
        put(peaks, "peak_centres", p, compared);
        put(peaks, "peak_centres_agreeing", p, agreeing[p]);
    }
}

/* Bonferroni's bound covers every point and class, so it holds however the peaks were chosen. */
static void put_tests(const ClassPeaks *peaks)
{
    const Members *members = peaks->members;
    g_auto(Sides) sides = sides_of(peaks->study, members, peaks->class);
    double tests =
        (double)peaks->spectra.rows * (members->class_count > 2 ? members->class_count : 1);

    for (int p = 0; p < peaks->count; p++) {
        Estimate effect = peak_effect(&sides, peak_values(peaks, p));

        put(peaks, "peak_effect", p, effect.value);
        put(peaks, "peak_effect_low", p, effect.low);
        put(peaks, "peak_effect_high", p, effect.high);
        put(peaks, "peak_p", p, fmin(1, tests * peak_p(&sides, peak_values(peaks, p))));
    }
}

/* `lengths` are those of the points' deviations; `with_class` is their covariance with the class.
 */
static void add_class(ClassPeaks peaks, const double *lengths, const double *with_class)
{
    const Members *members = peaks.members;
    Variable *pattern = dataset_find(peaks.study->file.dataset, "class_pattern");
    float *own = pattern->floats + AT(pattern, members->problem, peaks.class);
    g_autofree double *importance = g_new0(double, peaks.spectra.rows);
    g_autofree double *values = g_new(double, (size_t)VALUE_ROWS * members->count);

    for (ptrdiff_t i = 0; i < peaks.spectra.rows; i++) {
        double scale = lengths[i] > 0 ? 1 / lengths[i] : 0;

        own[i] = (float)(peaks.covariance[i] * scale);
        importance[i] = importance_of(peaks.covariance[i] * scale, with_class[i] * scale);
    }
    peaks.importance = importance;
    peaks.values = values;
    merge_points(&peaks);
    for (ptrdiff_t i = 0, n = members->count; i < n; i++) {
        int column = peaks.columns[members->samples[i]];

        for (ptrdiff_t p = 0; p < peaks.count; p++)
            values[p * n + i] = view_column(peaks.spectra, column)[peaks.tops[p]];
        values[AT_SCORES * n + i] = peaks.scores[column];
        values[AT_CLASS * n + i] = members->classes[i] == peaks.class;
    }
    put_tests(&peaks);
    put_stability(&peaks);
    put_centres(&peaks);
}

/* Adds to `sums`, per class, a sample's scores under the winner: the whole-problem fit's if the
 * method is linear, which it returns, and else its held-out log-odds in the `complete` repeats. */
static bool add_scores(const ClassPeaks *peaks, int sample, const bool *complete, double *sums)
{
    const SavedStudy *study = peaks->study;
    int problem = peaks->members->problem, method = STATISTIC_INDEX(study, "best_method", problem),
        count = STATISTIC_INDEX(study, "best_source_count", problem);
    const Variable *scores = dataset_find(study->file.dataset, "lda_score");
    Place place = PLACE(problem, method, count, sample);
    double mean = mean_over(scores, place, 4, 4);

    for (int c = 0; c < study->classes; c++) {
        if (!peaks->members->class_sizes[c])
            continue;
        if (!isnan(mean))
            sums[c] = NUMBER(scores, problem, method, count, sample, c) - mean;
        for (int r = 0; isnan(mean) && r < study->repeats; r++)
            if (complete[r])
                sums[c] += posterior_log_odds(
                    VALUES_AT(study->posterior, problem, method, count, r, sample), study->classes,
                    c);
    }
    return !isnan(mean);
}

/* to += factor * B B' from, for an orthonormal B. The two may be one array. */
static void add_projection(View basis, const double *from, double factor, double *to)
{
    for (ptrdiff_t b = 0; b < basis.cols; b++) {
        double along = factor * dense_dot(view_column(basis, b), from, basis.rows);

        for (ptrdiff_t i = 0; i < basis.rows; i++)
            to[i] += along * view_column(basis, b)[i];
    }
}

/* The same as `standardise`, with each entry left in its place. The two may be one array. */
static void standardise_in_place(const double *from, const int *chosen, int count, double *to)
{
    g_autofree double *packed = g_new(double, count);

    standardise(from, chosen, count, packed);
    for (int i = 0; i < count; i++)
        to[chosen[i]] = packed[i];
}

/* One class's linear score also carries the differences among the other classes. So each becomes
 * the least-squares fit of its class's indicator to all the scores, which gives the pattern
 * cov(x) W cov(s)^-1 of several outputs (Haufe et al. 2014), applied to the class's mean scores. */
static bool separate_scores(Matrix *contrasts, const int *chosen, int count, Error *err)
{
    ptrdiff_t classes = contrasts->cols / 2, n = contrasts->rows, rank = 0;
    g_auto(Matrix) basis = {0};

    if (!matrix_alloc(&basis, n, classes, err))
        return false;
    for (ptrdiff_t c = 0; c < classes; c++) {
        double *rest = matrix_column(contrasts, 2 * c);

        add_projection(view_columns(view_of(&basis), 0, rank), rest, -1, rest);
        if (dense_norm(rest, n) > 1e-4) /* the scores were saved as floats */
            standardise_in_place(rest, chosen, count, matrix_column(&basis, rank++));
    }
    for (ptrdiff_t c = 0; c < classes; c++) {
        double *fitted = memset(matrix_column(contrasts, 2 * c), 0, sizeof(double) * n);

        add_projection(view_columns(view_of(&basis), 0, rank), matrix_column(contrasts, 2 * c + 1),
                       1, fitted);
        standardise_in_place(fitted, chosen, count, fitted);
    }
    return true;
}

/* Columns 2c and 2c + 1 are class c's scores and its indicator, both standardised. The last is the
 * weights of the members' mean. */
static bool contrasts_of(const ClassPeaks *peaks, Matrix *contrasts, Error *err)
{
    const SavedStudy *study = peaks->study;
    const Members *members = peaks->members;
    int problem = members->problem, n = (int)peaks->spectra.cols;
    int method = STATISTIC_INDEX(study, "best_method", problem),
        count = STATISTIC_INDEX(study, "best_source_count", problem);
    g_autofree int *chosen = g_new(int, members->count);
    g_autofree bool *complete = g_new(bool, study->repeats);
    bool linear = false;

    if (!matrix_alloc(contrasts, n, 2 * (ptrdiff_t)study->classes + 1, err))
        return false;
    for (int r = 0; r < study->repeats; r++)
        complete[r] =
            members_all_predicted(members, VALUES_AT(study->predicted, problem, method, count, r));
    for (int i = 0; i < members->count; i++) {
        int column = peaks->columns[members->samples[i]];
        g_autofree double *scores = g_new0(double, study->classes);

        linear = add_scores(peaks, members->samples[i], complete, scores);
        for (ptrdiff_t c = 0; c < study->classes; c++)
            matrix_column(contrasts, 2 * c)[column] = scores[c];
        chosen[i] = column;
        matrix_column(contrasts, 2 * (ptrdiff_t)members->classes[i] + 1)[column] = 1;
        matrix_column(contrasts, contrasts->cols - 1)[column] = 1.0 / members->count;
    }
    for (ptrdiff_t c = 0; c + 1 < contrasts->cols; c++)
        standardise_in_place(matrix_column(contrasts, c), chosen, members->count,
                             matrix_column(contrasts, c));
    return !linear || separate_scores(contrasts, chosen, members->count, err);
}

/* 0 for a point that varies only by rounding. */
static double *deviation_lengths(const ClassPeaks *peaks, const double *mean)
{
    ptrdiff_t points = peaks->spectra.rows;
    double *lengths = g_new0(double, points);

    for (int i = 0; i < peaks->members->count; i++) {
        const double *spectrum =
            view_column(peaks->spectra, peaks->columns[peaks->members->samples[i]]);

        for (ptrdiff_t at = 0; at < points; at++)
            lengths[at] += (spectrum[at] - mean[at]) * (spectrum[at] - mean[at]);
    }
    for (ptrdiff_t at = 0; at < points; at++)
        lengths[at] = sqrt(lengths[at]) > 1e-10 * fabs(mean[at]) ? sqrt(lengths[at]) : 0;
    return lengths;
}

/* A linear score s = w'x has the pattern cov(x) w (Haufe et al. 2014), which is cov(x, s). In that
 * form the weights need not be carried back, so one product serves every method and recipe. */
bool peaks_add(Dataset *results, int problem, View spectra, const int *columns, const Axis *axis,
               Error *err)
{
    g_auto(SavedStudy) study = {0};
    g_auto(Matrix) contrasts = {0}, products = {0};

    if (!saved_study_open(results, &study, err))
        return false;
    if (!dataset_find(results, "peak")) {
        dataset_add_int_coordinate(results, "peak", NULL, PEAKS, "peak of a class");
        for (size_t v = 0; v < G_N_ELEMENTS(variables); v++)
            dataset_add(results, variables[v].name, variables[v].type, variables[v].dimensions,
                        variables[v].meaning, NULL);
    }
    g_auto(Members) members = members_of(&study, problem);
    ClassPeaks peaks = {&study, &members, axis, spectra, .columns = columns};

    if (STATISTIC_INDEX(&study, "best_method", problem) < 0 || members.class_count < 2)
        return true;
    if (!contrasts_of(&peaks, &contrasts, err)
        || !dense_product(spectra, AS_IS, view_of(&contrasts), AS_IS, &products, err))
        return false;
    g_autofree double *lengths =
        deviation_lengths(&peaks, matrix_column(&products, products.cols - 1));

    for (ptrdiff_t c = 0; c < study.classes; c++) {
        peaks.class = (int)c;
        peaks.scores = matrix_column(&contrasts, 2 * c);
        peaks.covariance = matrix_column(&products, 2 * c);
        if (members.class_sizes[c])
            add_class(peaks, lengths, matrix_column(&products, 2 * c + 1));
    }
    return true;
}

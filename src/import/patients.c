#include "import/patients.h"

#include <string.h>

#include "core/codes.h"
#include "core/sort.h"
#include "core/text.h"
#include "core/threads.h"
#include "core/union_find.h"
#include "formats/labels.h"
#include "import/checks.h"
#include "import/likeness.h"
#include "import/stems.h"
#include "store/import_record.h"

/* With fewer points, spectra can be alike by chance. */
enum { LEAST_POINTS = 8 };
static const unsigned INFERRED =
    PATIENT_BY_ID | PATIENT_BY_COLUMN | PATIENT_BY_ORDER | PATIENT_BY_CLUSTER;

typedef struct {
    Cohort *cohort;
    int n, least_groups;
    GPtrArray *names; /* each spectrum's patient before the search */
    unsigned *basis;
    int *group;   /* the lowest spectrum of its patient */
    int *stratum; /* its class, centre and batch together */
    Factor classes, centres;
    Matrix sketch;
    int *copies; /* each spectrum's original */
    const Settings *settings;
} Search;

static void search_free(Search *s)
{
    g_ptr_array_unref(s->names);
    g_free(s->basis);
    g_free(s->group);
    g_free(s->stratum);
    g_free(s->copies);
    factor_free(&s->classes);
    factor_free(&s->centres);
    matrix_free(&s->sketch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_free)

double *patients_basis(Cohort *cohort)
{
    return cohort_add_numbers(cohort, "patient_basis", "how the patient is known; 0 if given",
                              NULL);
}

static int count_codes(const int *codes, int n)
{
    int count = 0;
    for (int i = 0; i < n; i++)
        count += codes[i] == i;
    return count;
}

/* The groups once those of one key are joined. With `keep_given`, no two given patients are. */
static int *join_by_key(const Search *s, const int *keys, bool keep_given)
{
    int *group = g_memdup2(s->group, sizeof(int) * s->n);
    g_autofree bool *given = g_new0(bool, s->n);
    for (int i = 0; i < s->n; i++)
        given[group[i]] |= keep_given && !(s->basis[i] & PATIENT_NOT_GIVEN);
    for (int i = 0; i < s->n; i++) {
        int a = set_root(group, i), b = keys[i] < 0 ? a : set_root(group, keys[i]);
        if (!(given[a] && given[b]) && set_unite(group, a, b))
            given[MIN(a, b)] = given[a] || given[b];
    }
    for (int i = 0; i < s->n; i++)
        group[i] = set_root(group, i);
    return group;
}

/* Takes the new groups, and marks the members of those that grew. Returns whether any did. */
static bool adopt(Search *s, const int *group, PatientBasis basis)
{
    g_autofree bool *grew = g_new0(bool, s->n);
    bool any = false;
    for (int i = 0; i < s->n; i++)
        any |= grew[group[i]] |= group[i] != s->group[i];
    for (int i = 0; i < s->n; i++)
        s->basis[i] |= grew[group[i]] ? basis : 0;
    memcpy(s->group, group, sizeof(int) * s->n);
    return any;
}

static int *groups_per_class(const Search *s, const int *group)
{
    int *counts = g_new0(int, s->classes.count);
    g_autofree int *cells = codes_of_pairs(group, s->classes.codes, s->n);
    for (int i = 0; i < s->n; i++)
        counts[s->classes.codes[i]] += cells[i] == i;
    return counts;
}

/* The groups that the keys would make, or NULL if they are no patients: too few, like classes and
 * subtypes, or large and of mixed class, like plates. `size` gets their mean size. */
static int *plausible_groups(const Search *s, int *keys, bool keep_given, double *size)
{
    enum { LEAST_PER_CLASS = 4, MOST_OF_MIXED_CLASS = 4 };
    g_autofree int *group = join_by_key(s, keys, keep_given);
    int count = count_codes(group, s->n);
    if (count == count_codes(s->group, s->n) || count < s->least_groups)
        return NULL;
    g_autofree int *before = groups_per_class(s, s->group), *after = groups_per_class(s, group);
    int balance = 0;
    for (int c = 0; c < s->classes.count; c++)
        balance += after[c] == before[c] || after[c] == 1 ? 0
                   : after[c] >= LEAST_PER_CLASS          ? 1
                                                          : -1;
    /* A key that a whole class has, as in GL_01 and GL_02, names the class. */
    for (int i = 0; i < s->n; i++)
        keys[i] = after[s->classes.codes[i]] == 1 ? -1 : keys[i];
    g_free(group);
    group = join_by_key(s, keys, keep_given);

    g_autofree int *cells = codes_of_pairs(group, s->classes.codes, s->n);
    int merged = count_codes(s->group, s->n) - count_codes(group, s->n), grown = 0;
    int mixed = count_codes(cells, s->n) - count_codes(group, s->n);
    g_autofree bool *grew = g_new0(bool, s->n);
    for (int i = 0; i < s->n; i++)
        if (group[i] != s->group[i] && !grew[group[i]])
            grown += grew[group[i]] = true;
    *size = grown ? 1 + (double)merged / grown : 1;
    bool plausible = grown && balance >= 0 && (*size <= MOST_OF_MIXED_CLASS || 2 * mixed < grown);
    return plausible ? g_steal_pointer(&group) : NULL;
}

/* Adopts the grouping by these keys if it is plausible and the spectra confirm it. A centre or a
 * day also makes its spectra alike, so large groups must be tight. */
static bool try_keys(Search *s, int *keys, PatientBasis basis)
{
    const double convincing = 3, large = 6, tight = 0.85;
    double size = 0;
    g_autofree int *group = plausible_groups(s, keys, true, &size);
    if (!group)
        return false;
    Closeness close = likeness_of_keys(view_of(&s->sketch), group, s->group, s->stratum);
    return close.z > convincing && (size <= large || close.share > tight) && adopt(s, group, basis);
}

/* Centres may each count from 1, so a key is tried within centres first. */
static bool try_hashes(Search *s, const uint64_t *hashes, PatientBasis basis)
{
    g_autofree int *keys = codes_of_keys(hashes, s->n);
    g_autofree int *local =
        s->centres.count > 1 ? codes_of_pairs(keys, s->centres.codes, s->n) : NULL;
    bool found = local && try_keys(s, local, basis);
    return try_keys(s, keys, basis) || found;
}

static void try_columns(Search *s)
{
    g_autofree uint64_t *hashes = g_new(uint64_t, s->n);
    g_auto(Stems) given = stems_of((char *const *)s->names->pdata, s->n);
    for (guint c = 0; c < s->cohort->columns->len; c++) {
        const SampleColumn *column = &g_array_index(s->cohort->columns, SampleColumn, c);
        if (!column->texts || g_str_equal(column->name, IMPORT_COLUMN))
            continue;
        g_auto(Stems) stems = stems_of(column->texts, s->n);
        /* Another delivery may have the same names under `patient`. */
        for (int i = 0; i < s->n; i++)
            hashes[i] = stems_hash(s->basis[i] & PATIENT_NOT_GIVEN ? &stems : &given, i, 0, 0);
        if (try_hashes(s, hashes, PATIENT_BY_COLUMN))
            cohort_note(s->cohort, column->name,
                        "Patients were taken from a column whose equal values go with like spectra "
                        "(`patient-column` or `independent` overrides this)");
    }
}

/* Each stretch of an id's runs, the longest first. */
static void try_ids(Search *s)
{
    enum { MOST_DROPPED = 4 };
    g_autofree uint64_t *hashes = g_new(uint64_t, s->n);
    g_auto(Stems) stems = stems_of((char *const *)s->cohort->labels[LABEL_ID]->pdata, s->n);
    bool uneven = stems.starts[s->n] < (gint64)stems.longest * s->n, found = false;
    for (int first = 0; first <= MIN(MOST_DROPPED, stems.longest - 1); first++)
        for (int dropped = 0; dropped <= MIN(MOST_DROPPED, stems.longest - first - 1); dropped++)
            for (int from_front = 0; from_front <= uneven; from_front++) {
                for (int i = 0; i < s->n; i++)
                    hashes[i] = stems_hash(&stems, i, first,
                                           from_front ? stems.longest - dropped : -dropped);
                found |= try_hashes(s, hashes, PATIENT_BY_ID);
            }
    if (found)
        cohort_note(s->cohort, NULL,
                    "Patients were taken from the part that like spectra's ids share "
                    "(`patient-pattern` or `independent` overrides this)");
}

static void try_order(Search *s)
{
    enum { LONGEST_RUN = 8 };
    const double convincing = 3, nearly_always = 0.85;
    g_autofree int *keys = g_new(int, s->n);
    int unit = 1;
    for (int length = 2; length <= LONGEST_RUN; length++) {
        Closeness close =
            length % unit ? (Closeness){0} : likeness_of_runs(view_of(&s->sketch), length, unit);
        for (int i = 0; i < s->n; i++)
            keys[i] = i - i % length;
        if (close.z > convincing && close.share > nearly_always
            && try_keys(s, keys, PATIENT_BY_ORDER))
            unit = length;
    }
    if (unit > 1)
        cohort_note(s->cohort, NULL,
                    "The spectra come in runs of %d that are alike, so each run counts as one "
                    "patient (`independent` overrides this)",
                    unit);
}

/* Adopts the links between points, each of which stands for the spectrum `sample`. */
static bool try_links(Search *s, const GArray *links, const int *sample, PatientBasis basis)
{
    g_autofree int *keys = ints_counting(s->n);
    for (guint i = 0; i < links->len; i++)
        set_unite(keys, sample[g_array_index(links, Link, i).a],
                  sample[g_array_index(links, Link, i).b]);
    for (int i = 0; i < s->n; i++)
        keys[i] = set_root(keys, i);
    double size = 0;
    g_autofree int *group =
        links->len ? plausible_groups(s, keys, basis != PATIENT_BY_COPY, &size) : NULL;
    return group && adopt(s, group, basis);
}

/* A given patient's spectra stay apart, so that others can join them. Any other group is its mean.
 */
static bool try_likeness(Search *s, bool clusters, const Monitor *monitor, Error *err)
{
    g_autofree int *point = g_new(int, s->n), *sample = g_new(int, s->n), *size = g_new0(int, s->n);
    g_autofree bool *open = g_new(bool, s->n);
    int count = 0;
    for (int i = 0; i < s->n; i++) {
        bool not_given = s->basis[i] & s->basis[s->group[i]] & PATIENT_NOT_GIVEN;
        point[i] = not_given && s->group[i] != i ? point[s->group[i]] : count++;
        if (size[point[i]]++ == 0) {
            sample[point[i]] = i;
            open[point[i]] = not_given && clusters && !(s->basis[i] & INFERRED);
        }
    }
    g_auto(Matrix) means = {0};
    if (count < s->n && !matrix_alloc(&means, s->sketch.rows, count, err))
        return false;
    for (int i = 0; means.data && i < s->n; i++)
        for (ptrdiff_t r = 0; r < means.rows; r++)
            matrix_column(&means, point[i])[r] += matrix_column(&s->sketch, i)[r] / size[point[i]];
    g_auto(Likes) likes = {0};
    if (!likeness_find(view_of(means.data ? &means : &s->sketch), open, s->settings->threads,
                       monitor, &likes, err))
        return false;
    if (try_links(s, likes.copies, sample, PATIENT_BY_COPY))
        cohort_note(s->cohort, NULL,
                    "Some spectra are nearly copies of others; each counts as one patient with its "
                    "original");
    if (try_links(s, likes.clusters, sample, PATIENT_BY_CLUSTER))
        cohort_note(s->cohort, NULL,
                    "The spectra lie in small, tight clusters, as replicates do, so each cluster "
                    "counts as one patient (a `patient` column or `independent` overrides this)");
    if (likes.too_many && clusters && s->classes.count > 1)
        return error_set(err, ERROR_INPUT,
                         "the spectra seem to include replicates or copies, but more than %d "
                         "cannot be grouped by likeness; give them a `patient` column, or set "
                         "`independent` if each is from a different person",
                         LIKENESS_MOST_POINTS);
    if (likes.too_many)
        cohort_note(s->cohort, NULL,
                    "The spectra seem to include replicates or copies, but are too many to be "
                    "grouped by likeness");
    return true;
}

/* Equal names are one person, unless enough of them show that their spectra are no closer than
 * strangers'. */
static bool are_strangers(const Search *s, const int *keys, const int *group)
{
    enum { LEAST_KEYS = 5 };
    const double suggestive = 2.3;
    Closeness close = likeness_of_keys(view_of(&s->sketch), keys, group, s->stratum);
    return s->sketch.rows >= LEAST_POINTS && close.keys >= LEAST_KEYS && close.z < suggestive;
}

/* Centres that each count from 1 share most of the smaller centres' names. */
static void split_centres(Search *s)
{
    g_autofree int *local = codes_of_pairs(s->group, s->centres.codes, s->n);
    g_autofree int *sizes = g_new0(int, s->centres.count), *centre_counts = g_new0(int, s->n);
    int all = count_codes(local, s->n), largest = 0;
    for (int i = 0; i < s->n; i++) {
        sizes[s->centres.codes[i]] += local[i] == i;
        centre_counts[s->group[i]] += local[i] == i;
        largest = MAX(largest, sizes[s->centres.codes[i]]);
    }
    g_autoptr(GPtrArray) shared = g_ptr_array_new();
    for (int i = 0; i < s->n; i++)
        if (centre_counts[i] > 1)
            g_ptr_array_add(shared, s->names->pdata[i]);
    bool split = shared->len && 2 * (all - count_codes(s->group, s->n)) >= all - largest
                 && are_strangers(s, s->group, local);
    labels_note_list(s->cohort, shared,
                     split
                         ? "Centres use the same patient names for spectra that are not alike, so "
                           "each centre's are other people"
                         : "A patient name that occurs at several centres counts as one patient; "
                           "if each centre numbers its own, put the centre in the name");
    for (int i = 0; split && i < s->n; i++) {
        g_autofree char *name = s->names->pdata[i];
        bool renamed = centre_counts[s->group[i]] > 1;
        s->names->pdata[i] =
            renamed ? g_strconcat(cohort_label(s->cohort, LABEL_CENTRE, i), ":", name, NULL)
                    : g_steal_pointer(&name);
        s->basis[i] |= renamed ? PATIENT_OF_CENTRE : 0;
        s->group[i] = local[i];
    }
}

static char *without_leading_zeros(const char *name)
{
    char *plain = g_strdup(name), *out = plain;
    for (const char *at = name; *at; at++)
        if (*at != '0' || !g_ascii_isdigit(at[1]) || (out > plain && g_ascii_isdigit(out[-1])))
            *out++ = *at;
    *out = '\0';
    return plain;
}

/* A spreadsheet saves 007 as 7. */
static void try_spellings(Search *s)
{
    g_autoptr(GPtrArray) plain = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < s->n; i++) {
        const char *name = s->names->pdata[i];
        g_ptr_array_add(plain, s->group[i] != i ? g_strdup(plain->pdata[s->group[i]])
                               : s->basis[i] & PATIENT_NOT_GIVEN ? g_strdup(name)
                                                                 : without_leading_zeros(name));
    }
    g_autofree int *keys = first_equals((char *const *)plain->pdata, s->n);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < s->n; i++)
        if (s->group[i] == i && keys[i] != i)
            texts_add(pairs, "%s = %s", (char *)s->names->pdata[keys[i]],
                      (char *)s->names->pdata[i]);
    if (pairs->len && !are_strangers(s, keys, s->group) && adopt(s, keys, PATIENT_BY_SPELLING))
        labels_note_list(s->cohort, pairs,
                         "Patient names that differ only by leading zeros are read as one");
}

/* Each spectrum's patient as the user gives it, by a label or by `patient-pattern`. */
static bool take_names(Search *s, Error *err)
{
    const Settings *settings = s->settings;
    GError *cause = NULL;
    g_autoptr(GRegex) pattern =
        settings->patient_pattern ? g_regex_new(settings->patient_pattern, 0, 0, &cause) : NULL;
    if (cause)
        return error_take(err, ERROR_INPUT, cause) || error_wrap(err, "`patient-pattern`");
    const double *known = cohort_numbers(s->cohort, "patient_basis");
    for (int i = 0; i < s->n; i++) {
        const char *id = cohort_label(s->cohort, LABEL_ID, i);
        const char *name = cohort_label(s->cohort, LABEL_PATIENT, i);
        s->basis[i] = !name                                     ? PATIENT_NOT_GIVEN
                      : known && known[i] < 256 && known[i] > 0 ? (unsigned)known[i]
                                                                : 0;
        if (s->basis[i] & PATIENT_NOT_GIVEN && pattern) {
            g_autoptr(GMatchInfo) match = NULL;
            g_autofree char *valid = g_utf8_make_valid(id, -1);
            g_regex_match(pattern, valid, 0, &match);
            g_autofree char *stem =
                g_match_info_matches(match)
                    ? g_match_info_fetch(match, g_regex_get_capture_count(pattern) > 0)
                    : NULL;
            if (!stem || !*stem)
                return error_set(err, ERROR_INPUT,
                                 "`patient-pattern` finds no patient in the id '%s'", id);
            g_ptr_array_add(s->names, g_steal_pointer(&stem));
            s->basis[i] = 0;
            continue;
        }
        bool undone =
            settings->independent && s->basis[i] & PATIENT_NOT_GIVEN && s->basis[i] & INFERRED;
        s->basis[i] &= settings->independent ? ~INFERRED : ~0U;
        g_ptr_array_add(s->names, g_strdup(name && !undone ? name : id));
    }
    s->group = first_equals((char *const *)s->names->pdata, s->n);
    return true;
}

/* A group takes the name of a given patient if it has one, and otherwise of its first spectrum. */
static void relabel(Search *s)
{
    g_autofree int *speaker = g_memdup2(s->group, sizeof(int) * s->n);
    bool plain = true, assumed = !s->cohort->labels[LABEL_PATIENT];
    for (int i = 0; i < s->n; i++) {
        int *own = &speaker[s->group[i]];
        *own = s->basis[*own] & ~s->basis[i] & PATIENT_NOT_GIVEN ? i : *own;
        plain &= s->basis[i] == 0;
        assumed &= s->basis[i] == PATIENT_NOT_GIVEN;
    }
    GPtrArray *names = assumed ? NULL : g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; names && i < s->n; i++)
        g_ptr_array_add(names, g_strdup(s->names->pdata[speaker[s->group[i]]]));
    if (names)
        labels_take(s->cohort, LABEL_PATIENT, names);
    if (!assumed && (!plain || cohort_numbers(s->cohort, "patient_basis"))) {
        double *basis = patients_basis(s->cohort);
        for (int i = 0; i < s->n; i++)
            basis[i] = s->basis[i];
    }
}

static char *describe(const Search *s, bool independent)
{
    static const char *const evidence[] = {"a shared part of their ids",
                                           "a column that repeats",
                                           "their order",
                                           "tight clusters",
                                           "being copies",
                                           "names that differ by leading zeros"};
    unsigned all = 0;
    int not_given = 0, alone = 0;
    for (int i = 0; i < s->n; i++) {
        all |= s->basis[i];
        not_given += (s->basis[i] & PATIENT_NOT_GIVEN) != 0;
        alone += s->basis[i] == PATIENT_NOT_GIVEN && s->group[i] == i;
    }
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(evidence); i++)
        if (all & (PATIENT_BY_ID << i))
            g_ptr_array_add(found, (gpointer)evidence[i]);
    g_autofree char *list = text_list(found, found->len);
    GString *out = g_string_new(not_given == s->n ? "No patients were given. " : NULL);
    if (not_given && not_given < s->n)
        g_string_append_printf(out, "No patient was given for %d of the %d spectra. ", not_given,
                               s->n);
    if (found->len)
        g_string_append_printf(out,
                               "Spectra of one person were recognised by %s, and kept in one fold; "
                               "this gives %d patients. ",
                               list, count_codes(s->group, s->n));
    if (alone && (independent || !found->len))
        g_string_append_printf(out, "%s each %s%s %s from a different person%s. ",
                               independent ? "As the user stated," : "Nothing shows replicates, so",
                               not_given < s->n ? "such " : "",
                               alone < not_given && !found->len ? "file" : "spectrum",
                               independent ? "comes" : "is assumed to come",
                               independent ? "" : "; if not, the errors may be too low");
    if (all & PATIENT_OF_CENTRE)
        g_string_append(out,
                        "Patients of one name at several centres have unlike spectra, and were "
                        "counted as different people. ");
    return g_strchomp(g_string_free(out, FALSE));
}

/* Three passes over the cohort that need nothing of each other. */
static bool survey(void *user, ptrdiff_t pass, Error *err)
{
    Search *s = user;
    if (pass == 0)
        return take_names(s, err);
    if (pass == 1)
        return likeness_sketch(s->cohort->intensity, &s->sketch, err);
    s->copies = checks_find_duplicates(s->cohort);
    return true;
}

bool patients_find(Cohort *cohort, const Settings *settings, const Monitor *monitor, Error *err)
{
    enum { LEAST_GROUPS = 8 };
    int n = cohort_size(cohort);
    g_auto(Search) s = {cohort,
                        n,
                        MAX(LEAST_GROUPS, settings->folds),
                        g_ptr_array_new_with_free_func(g_free),
                        g_new0(unsigned, n),
                        .classes = cohort_factor(cohort, LABEL_CLASS),
                        .centres = cohort_factor(cohort, LABEL_CENTRE),
                        .settings = settings};
    if (!threads_run(3, settings->threads, survey, &s, err))
        return false;
    g_auto(Factor) batches = cohort_factor(cohort, LABEL_BATCH);
    g_autofree int *sites = codes_of_pairs(s.centres.codes, batches.codes, n);
    s.stratum = codes_of_pairs(sites, s.classes.codes, n);
    int not_given = 0;
    for (int i = 0; i < n; i++)
        not_given += (s.basis[i] & PATIENT_NOT_GIVEN) != 0;
    if (not_given < n) {
        try_spellings(&s);
        split_centres(&s);
    }
    bool telling = s.sketch.rows >= LEAST_POINTS, open = not_given && !settings->independent;
    if (telling && open) {
        try_columns(&s);
        try_ids(&s);
        try_order(&s);
    }
    g_autofree int *joined = join_by_key(&s, s.copies, false);
    adopt(&s, joined, PATIENT_BY_COPY);
    if (telling && !try_likeness(&s, open, monitor, err))
        return false;
    relabel(&s);
    g_free(cohort->patient_grouping);
    cohort->patient_grouping = describe(&s, settings->independent);
    return true;
}

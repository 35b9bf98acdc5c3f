#include "analysis/evaluation/pool.h"

#include <string.h>

#include "analysis/stats/random_effects.h"
#include "core/text.h"

typedef struct {
    Evaluation evaluation;
    const char *path; /* as the user gave it */
} Source;

typedef struct {
    const Source *source;
    int site;
} Centre;

static void source_free(gpointer source)
{
    evaluation_free(&((Source *)source)->evaluation);
    g_free(source);
}

static const char *model_of(const Source *source)
{
    return dataset_attribute(source->evaluation.dataset, "model_sha256");
}

static bool load_sources(const char *const *paths, GPtrArray *sources, GArray *centres, Error *err)
{
    for (; *paths; paths++) {
        bool folder = g_file_test(*paths, G_FILE_TEST_IS_DIR);
        g_autofree char *file = g_build_filename(*paths, folder ? EVALUATION_FILE : NULL, NULL);
        if (!g_file_test(file, G_FILE_TEST_EXISTS))
            return error_set(err, ERROR_INPUT,
                             "%s does not exist; give the --out folders of `spectrial evaluate`",
                             file);
        Source *source = g_new0(Source, 1);
        source->path = *paths;
        g_ptr_array_add(sources, source);
        if (!evaluation_load(file, &source->evaluation, err))
            return false;
        const Source *first = sources->pdata[0];
        if (strcmp(model_of(first), model_of(source)) != 0
            || first->evaluation.classes != source->evaluation.classes)
            return error_set(err, ERROR_INPUT,
                             "%s and %s are evaluations of different models, %.12s and %.12s; "
                             "every centre must evaluate the same model file",
                             first->path, source->path, model_of(first), model_of(source));
        for (int site = 0; site < source->evaluation.sites; site++)
            g_array_append_vals(centres, &(Centre){source, site}, 1);
        if (centres->len > EVALUATION_MOST_CENTRES)
            return error_set(err, ERROR_INPUT, "at most %d centres can be pooled",
                             EVALUATION_MOST_CENTRES);
    }
    return true;
}

static const char *given_name(const Centre *centre)
{
    return TEXT(centre->source->evaluation.site_names, centre->site);
}

static uint64_t site_digest(const Evaluation *evaluation, int site)
{
    return g_ascii_strtoull(TEXT(evaluation->site_digests, site), NULL, 16);
}

/* The same spectra may also have been evaluated once with their centres and once without. */
static bool same_spectra(const Centre *a, const Centre *b)
{
    const Evaluation *x = &a->source->evaluation, *y = &b->source->evaluation;
    uint64_t difference = 0;
    for (int site = 0; a->site == 0 && b->site == 0 && site < MAX(x->sites, y->sites); site++)
        difference += site_digest(x, site) - site_digest(y, site);
    return site_digest(x, a->site) == site_digest(y, b->site)
           || (a->site == 0 && b->site == 0 && difference == 0);
}

static bool check_each_once(const Centre *centres, int count, Error *err)
{
    for (const Centre *a = centres; a < centres + count; a++)
        for (const Centre *b = a + 1; b < centres + count; b++) {
            if (a->source == b->source)
                continue;
            if (same_spectra(a, b))
                return error_set(err, ERROR_INPUT,
                                 "%s and %s evaluate the same spectra, which would count twice; "
                                 "leave one of them out",
                                 a->source->path, b->source->path);
            if (*given_name(a) && text_same_name(given_name(a), given_name(b)))
                return error_set(err, ERROR_INPUT,
                                 "%s and %s both hold centre %s, which would count twice; evaluate "
                                 "all its spectra together or, if these are two centres, give them "
                                 "different names in the column `centre`",
                                 a->source->path, b->source->path, given_name(a));
        }
    return count >= 2
           || error_set(err, ERROR_INPUT, "pooling needs evaluations from two or more centres");
}

/* A centre that gave no name takes that of its file or, if that is the usual one, of its folder. */
static char *name_from_path(const char *path)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    g_autofree char *base = g_path_get_basename(whole), *folder = g_path_get_dirname(whole);
    if (g_str_equal(base, EVALUATION_FILE))
        return g_path_get_basename(folder);
    return g_strndup(base, strlen(base) - (g_str_has_suffix(base, ".nc") ? strlen(".nc") : 0));
}

static GPtrArray *centre_names(const Centre *centres, int count)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < count; i++)
        g_ptr_array_add(names, g_strdup(given_name(&centres[i])));
    for (int i = 0; i < count; i++) {
        if (*given_name(&centres[i]))
            continue;
        g_autofree char *stem = name_from_path(centres[i].source->path);
        char *name = g_strdup(stem);
        for (int copy = 2; g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL);
             copy++) {
            g_free(name);
            name = g_strdup_printf("%s (%d)", stem, copy);
        }
        g_free(names->pdata[i]);
        names->pdata[i] = name;
    }
    return names;
}

static GPtrArray *other_classes(const GPtrArray *sources)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint s = 0; s < sources->len; s++) {
        const Evaluation *from = &((const Source *)sources->pdata[s])->evaluation;
        for (int c = 0; c < from->others; c++)
            if (!g_ptr_array_find_with_equal_func(names, TEXT(from->other_names, c), g_str_equal,
                                                  NULL))
                g_ptr_array_add(names, (gpointer)TEXT(from->other_names, c));
    }
    g_ptr_array_sort(names, text_compare);
    return names;
}

/* Copies one row of a variable whose first dimension is the site. */
static void copy_row(const Variable *from, int site, const Variable *to, int row)
{
    ptrdiff_t size = to->size / to->shape[0];
    memcpy(to->doubles + row * size, from->doubles + site * size, sizeof(double) * size);
}

static void add_centre(const Centre *centre, const Evaluation *pooled, int row)
{
    const Evaluation *from = &centre->source->evaluation;
    for (int s = 0; s < SUMS_BY_SITE; s++)
        copy_row(from->site_sums[s], centre->site, pooled->site_sums[s], row);
    for (int s = 0; s < SCORE_COUNT; s++) {
        copy_row(from->site_scores[s].value, centre->site, pooled->site_scores[s].value, row);
        copy_row(from->site_scores[s].low, centre->site, pooled->site_scores[s].low, row);
        copy_row(from->site_scores[s].high, centre->site, pooled->site_scores[s].high, row);
    }
    variable_set_text(pooled->site_digests, row, TEXT(from->site_digests, centre->site));
}

static void add_source(const Source *source, GPtrArray *others, const Evaluation *pooled,
                       GString *notes)
{
    const Evaluation *from = &source->evaluation;
    for (Sum s = 0; s < SUM_COUNT; s++)
        for (ptrdiff_t i = 0; i < pooled->sums[s]->size; i++)
            pooled->sums[s]->doubles[i] += from->sums[s]->doubles[i];
    for (int other = 0; other < from->others; other++) {
        guint row = 0;
        g_ptr_array_find_with_equal_func(others, TEXT(from->other_names, other), g_str_equal, &row);
        for (int c = 0; c < pooled->classes; c++)
            pooled->other_confusion->doubles[AT(pooled->other_confusion, row, c)] +=
                NUMBER(from->other_confusion, other, c);
    }
    if (dataset_is_simulated(from->dataset))
        dataset_set_attribute(pooled->dataset, "simulated", "yes");
    g_autofree char *name = name_from_path(source->path);
    g_auto(GStrv) lines = g_strsplit(dataset_attribute(from->dataset, "notes"), "\n", -1);
    for (char **line = lines; *line; line++)
        if (**line)
            g_string_append_printf(notes, "%s: %s\n", name, *line);
}

static void put_number(const Evaluation *pooled, const char *name, const char *meaning,
                       double value)
{
    *dataset_add(pooled->dataset, name, TYPE_DOUBLE, "", meaning, NULL)->doubles = value;
}

static void pool_scores(const Evaluation *pooled)
{
    g_autofree Estimate *shares = g_new(Estimate, pooled->sites);
    for (int s = 0; s < SCORE_COUNT; s++)
        for (int c = 0; c < score_size(pooled, s); c++) {
            for (int site = 0; site < pooled->sites; site++)
                shares[site] = ESTIMATE(pooled->site_scores[s], site, c);
            interval_put(pooled->scores[s], c, random_effects(shares, pooled->sites, NULL).mean);
        }
    for (int site = 0; site < pooled->sites; site++)
        shares[site] = ESTIMATE(pooled->site_scores[SCORE_BER], site);
    Variable *weights = dataset_add(pooled->dataset, "centre_weight", TYPE_DOUBLE, "site",
                                    "part in the pooled BER", NULL);
    RandomEffects ber = random_effects(shares, pooled->sites, weights->doubles);
    interval_put(interval_add(pooled->dataset, "next_centre_ber", "",
                              "BER at a new centre, with its prediction interval"),
                 0, ber.next);
    put_number(pooled, "tau", "standard deviation of asin(sqrt(BER)) between centres", ber.tau);
    put_number(pooled, "i2", "share of the variation that lies between centres", ber.i2);
    put_number(pooled, "q", "Cochran's Q", ber.q);
    put_number(pooled, "q_p", "p-value of Cochran's Q", ber.p);
    *pooled->brier->doubles = *pooled->sums[SUM_BRIER]->doubles
                              / total_over(pooled->sums[SUM_BIN_SPECTRA], PLACE(0), 0, 0).sum;
}

bool evaluations_pool(const char *const *paths, Evaluation *pooled, Error *err)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Centre));
    if (!load_sources(paths, sources, list, err))
        return false;
    const Centre *centres = (const Centre *)(void *)list->data;
    if (!check_each_once(centres, (int)list->len, err))
        return false;

    const Evaluation *first = &centres->source->evaluation;
    g_autoptr(GPtrArray) names = centre_names(centres, (int)list->len);
    g_autoptr(GPtrArray) others = other_classes(sources);
    g_autoptr(GString) notes = g_string_new(NULL);
    *pooled =
        evaluation_new((Names){(const char *const *)first->class_names->texts, first->classes},
                       names_in(names), names_in(others));
    for (int row = 0; row < pooled->sites; row++)
        add_centre(&centres[row], pooled, row);
    for (guint s = 0; s < sources->len; s++)
        add_source(sources->pdata[s], others, pooled, notes);
    dataset_set_attribute(pooled->dataset, "pooled", "yes");
    dataset_set_attribute(pooled->dataset, "notes", notes->str);
    dataset_inherit_attributes(pooled->dataset, first->dataset);
    interval_put(pooled->expected, 0, ESTIMATE(first->expected, 0));
    pool_scores(pooled);
    return true;
}

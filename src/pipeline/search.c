#include "pipeline/search.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "core/text.h"
#include "steps/recipes.h"

/* The first serve any spectra; the rest need neighbouring points. */
static const char *const RECIPES[] = {"",
                                      "transform=sqrt,scale=pareto",
                                      "transform=log",
                                      "transform=log,scale=auto",
                                      "derivative=1,normalise=snv,scale=auto",
                                      "derivative=2,normalise=snv"};
enum { PEAK_RECIPES = 4, SHORT_SPECTRUM = 300, RIDGES = 6, SAMPLED_SPECTRA = 64 };

/* Two windows of `smooth=9`. Within one, the second derivative is the same at every point. */
enum { SHORTEST_PROFILE = 18 };

/* Whether neighbouring points are alike, unlike those of a peak table. No class is looked at. */
static bool is_profile(const Cohort *cohort)
{
    View x = cohort->intensity;
    ptrdiff_t count = MIN(x.cols, SAMPLED_SPECTRA);
    double roughness[SAMPLED_SPECTRA];
    for (ptrdiff_t s = 0; s < count; s++) {
        const double *spectrum = view_column(x, s * x.cols / count);
        double jumps = 0, sum = 0, squares = 0; /* about the first point, to keep their digits */
        for (ptrdiff_t i = 1; i < x.rows; i++) {
            jumps += (spectrum[i] - spectrum[i - 1]) * (spectrum[i] - spectrum[i - 1]);
            sum += spectrum[i] - *spectrum;
            squares += (spectrum[i] - *spectrum) * (spectrum[i] - *spectrum);
        }
        double spread = squares - sum * sum / (double)x.rows;
        roughness[s] = spread > 0 && isfinite(jumps) ? jumps / spread : 2; /* white noise has 2 */
    }
    return axis_has_neighbours(&cohort->axis) && x.rows >= SHORTEST_PROFILE
           && gsl_stats_median(roughness, 1, count) < 0.5;
}

/* The default recipes leave alone any step that the user has set. */
static bool add_usual_recipes(const Search *search, GPtrArray *recipes, Error *err)
{
    const Settings *job = search->settings;
    size_t count = is_profile(search->cohort) ? G_N_ELEMENTS(RECIPES) : PEAK_RECIPES;
    for (size_t r = 0; r < count; r++) {
        g_autoptr(Settings) recipe = settings_copy(job);
        bool narrow = r >= PEAK_RECIPES && search->cohort->intensity.rows < SHORT_SPECTRUM
                      && !settings_given(job, "derivative");
        if (!recipe_apply(recipe, RECIPES[r], job, err)
            || (narrow && !recipe_apply(recipe, "smooth=9", job, err))
            || !recipes_expand(recipe, recipes, err))
            return false;
    }
    return true;
}

static bool add_recipes(const Search *search, bool cheap, GPtrArray *recipes, Error *err)
{
    const Node *named = search->settings->recipes;
    if (cheap && recipes_are_automatic(search->settings))
        return add_usual_recipes(search, recipes, err);
    int word = 0;
    if (named && named->text
        && !node_choice(named, "recipes", (const char *[]){"auto", "none", NULL}, &word, err))
        return node_error(named, err,
                          "recipes takes auto, none, or a list such as [{transform: sqrt}, "
                          "{derivative: 2, normalise: snv}]");
    if (!named || named->text)
        return recipes_expand(search->settings, recipes, err);
    for (guint i = 0; i < node_count(named); i++) {
        g_autoptr(Settings) recipe = settings_copy(search->settings);
        if (!recipe_read(recipe, node_item(named, i), err) || !recipes_expand(recipe, recipes, err))
            return false;
    }
    return true;
}

/* Powers of ten. A ridge is a share of the mean variance per point, but only as many directions as
 * there are spectra have any, so wide spectra need larger ones. */
static bool set_ridges(const Cohort *cohort, Settings *settings, Error *err)
{
    double width = fmax(1, (double)cohort->intensity.rows / cohort_size(cohort));
    g_autoptr(GString) list = g_string_new(NULL);
    for (int r = 0; r < RIDGES; r++)
        text_append_number(g_string_append(list, r ? "," : ""),
                           pow(10, round(log10(width)) + 1 - r));
    return settings_set(settings, "shrinkage", list->str, err);
}

/** The list of variants as it grows. */
typedef struct {
    const Search *search;
    GArray *variants;
    int first_index;
    GPtrArray *recipes; /* the texts of the distinct ones, from the job's own on */
    GPtrArray *fits;    /* likewise of the distinct decompositions */
} Listing;

/* Takes the text, and adds it if it is new. */
static int number_of(GPtrArray *texts, char *text)
{
    guint index = texts->len;
    if (g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &index))
        g_free(text);
    else
        g_ptr_array_add(texts, text);
    return (int)index;
}

static bool rotates(const Search *search, const Variant *variant)
{
    const Method *method = variant->method;
    if (!(method->traits & ROTATES)
        || (method->traits & STANDARDISES && variant->settings->scale < 0))
        return false;
    if (!method_has_count(method))
        return variant->settings->shrinkage == SHRINKAGE_RIDGE;
    /* A grid that the release could run keeps the release's arithmetic. */
    return !search->settings->methods || !(search->counts_named || variant->counts_given);
}

static bool add_variant(Listing *listing, const Variant *plain, GPtrArray *recipes, guint r,
                        Error *err)
{
    const Settings *job = listing->search->settings, *settings = recipes->pdata[r];
    g_autofree char *choices = recipe_text(settings, job, false),
                    *recipe = recipe_text(settings, job, true);
    g_autofree char *label =
        *choices ? g_strdup_printf("%s[%s]", plain->label, choices) : g_strdup(plain->label);
    for (guint v = 0; v < listing->variants->len; v++)
        if (g_str_equal(g_array_index(listing->variants, Variant, v).label, label))
            return true;
    if (listing->variants->len == MAX_VARIANTS)
        return error_set(err, ERROR_INPUT, "%s: a job may have at most %d pipelines", plain->place,
                         MAX_VARIANTS);
    Variant variant = *plain;
    variant.settings = settings;
    variant.owner = g_ptr_array_ref(recipes);
    variant.label = g_steal_pointer(&label);
    variant.counts = plain->counts ? g_array_ref(plain->counts) : NULL;
    variant.index = listing->first_index + (int)listing->variants->len;
    variant.recipe = g_intern_string(recipe);
    variant.recipe_index = number_of(listing->recipes, g_strdup(recipe));
    variant.rotates = rotates(listing->search, &variant);
    variant.fit_index =
        number_of(listing->fits, g_strdup_printf("%s %s %d %d", plain->label, recipe,
                                                 settings->scale, variant.rotates));
    g_array_append_val(listing->variants, variant);
    return true;
}

/* Unless the user says otherwise, the whole spectrum gets a ladder of ridges, and in the default
 * recipes a method leaves the scaling to them. */
static bool add_method(Listing *listing, const Variant *plain, const GPtrArray *recipes, Error *err)
{
    const Search *search = listing->search;
    g_autoptr(GPtrArray) own = recipes_new();
    for (guint r = 0; r < recipes->len; r++) {
        g_autoptr(Settings) recipe = settings_copy(recipes->pdata[r]);
        /* A supervised method is refitted in every inner fold, so unasked it gets fewer recipes. */
        if (plain->method->traits & SUPERVISED && !search->settings->methods
            && !search->settings->recipes && recipe->transform == TRANSFORM_LOG
            && !settings_given(search->settings, "transform"))
            continue;
        bool ridged = !method_has_count(plain->method) && !settings_given(recipe, "shrinkage");
        bool unscaled = plain->method->traits & STANDARDISES && recipe->scale < 0
                        && recipes_are_automatic(search->settings);
        if ((ridged && !set_ridges(search->cohort, recipe, err))
            || (unscaled && !settings_set(recipe, "scale", "none", err))
            || !recipes_expand(recipe, own, err))
            return false;
    }
    for (guint r = 0; r < own->len; r++)
        if (!add_variant(listing, plain, own, r, err))
            return false;
    return true;
}

/* Method `none` on the job's own steps; where those are lists, on the first of each. */
static bool add_yardstick(Listing *listing, Error *err)
{
    g_autoptr(GPtrArray) recipes = recipes_new();
    if (!recipes_expand(listing->search->settings, recipes, err))
        return false;
    g_ptr_array_set_size(recipes, 1);
    Variant plain = {.method = &method_none,
                     .label = (char *)"yardstick",
                     .place = "yardstick",
                     .yardstick = true};
    return settings_set(recipes->pdata[0], "shrinkage", "", err)
           && add_method(listing, &plain, recipes, err);
}

bool search_variants(const Search *search, GArray **variants, GArray **yardsticks, Error *err)
{
    const Settings *job = search->settings;
    g_autoptr(GArray) plain = variants_resolve(
        job,
        search->factorises ? SEARCH_CHEAP_METHODS "," SEARCH_FACTORISATIONS : SEARCH_CHEAP_METHODS,
        err);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free),
                         fits = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) for_cheap = recipes_new(), for_dear = recipes_new();
    Listing listing = {search, *variants = variants_new(), 0, texts, fits};
    *yardsticks = variants_new();
    if (!plain || !add_recipes(search, true, for_cheap, err)
        || !add_recipes(search, job->methods != NULL, for_dear, err))
        return false;
    g_ptr_array_add(texts, recipe_text(job, job, true));
    for (guint v = 0; v < plain->len; v++) {
        const Variant *variant = &g_array_index(plain, Variant, v);
        if (!add_method(&listing, variant, variant->method->traits & ROTATES ? for_cheap : for_dear,
                        err))
            return false;
    }
    listing = (Listing){search, *yardsticks, (int)(*variants)->len, texts, fits};
    return !search->yardstick || add_yardstick(&listing, err);
}

/* H is held transposed, and the spectra are in the order of GramParts. The discriminant terms
 * replace H by U = (1 + alpha) H + beta * overall mean on one side of each update, and add
 * V = (alpha + beta) * class mean on the other. */
#include "methods/factorisation/convex.h"

#include <string.h>

#include "kernels/skinny.h"
#include "kernels/updates.h"
#include "linalg/dense.h"
#include "methods/factorisation/factors.h"
#include "methods/factorisation/gram_product.h"
#include "methods/factorisation/starts.h"

typedef struct {
    double alpha, beta;
    Block members;      /* n by classes, 0 or 1 */
    double *sizes;      /* of the classes */
    Block class_means;  /* classes by k */
    Block overall_mean; /* the same in each row */
    double *stretch;    /* k times 1 + alpha */
    Block u, v;
} Scatter;

typedef struct {
    Workspace space;
    GramParts gram;
    Scatter scatter; /* zero for plain convex NMF */
    Block a, h;
    Block p, n;       /* G+ A and G- A */
    Block negative_h; /* G- H' */
    Block up, down;
    Block first, second; /* k by k */
} Convex;

/* out = base + x * small, in the first rows. */
static void combine(const Block *base, const Block *x, ptrdiff_t rows, const Block *small,
                    const Block *out)
{
    skinny_combine(base ? base->data : NULL, block_rows(*x, 0, rows), *small,
                   block_rows(*out, 0, rows));
}

static void symmetric(const Block *a, const Block *b, ptrdiff_t rows, const Block *out)
{
    skinny_symmetric(block_rows(*a, 0, rows), block_rows(*b, 0, rows), *out);
}

static bool scatter_init(Workspace *space, Scatter *s, const Training *train, const int *order,
                         int k, Error *err)
{
    ptrdiff_t n = train->spectra.cols, classes = train->class_count;
    s->sizes = g_new0(double, classes);
    s->stretch = g_new(double, k);
    if (!workspace_padded(space, n, classes, &s->members, err)
        || !workspace_packed(space, classes, k, &s->class_means, err)
        || !workspace_packed(space, classes, k, &s->overall_mean, err)
        || !workspace_padded(space, n, k, &s->u, err) || !workspace_padded(space, n, k, &s->v, err))
        return false;
    for (ptrdiff_t j = 0; j < n; j++) {
        block_set(s->members, j, train->labels[order[j]], 1);
        s->sizes[train->labels[order[j]]]++;
    }
    for (int c = 0; c < k; c++)
        s->stretch[c] = 1 + s->alpha;
    return true;
}

static void scatter_refresh(Scatter *s, const Block *h)
{
    skinny_correlate(s->members, *h, NO_FETCH, OVERWRITE, s->class_means);
    for (ptrdiff_t k = 0; k < h->cols; k++) {
        double total = 0;
        for (ptrdiff_t c = 0; c < s->members.cols; c++)
            total += block_get(s->class_means, c, k);
        for (ptrdiff_t c = 0; c < s->members.cols; c++) {
            double share = (s->alpha + s->beta) / MAX(s->sizes[c], 1);
            block_set(s->class_means, c, k, block_get(s->class_means, c, k) * share);
            block_set(s->overall_mean, c, k, s->beta * total / (double)h->rows);
        }
    }
    memcpy(s->u.data, h->data, precision_bytes(h->precision) * h->stride * h->cols);
    update_scale(s->u, s->stretch);
    combine(&s->u, &s->members, h->rows, &s->overall_mean, &s->u);
    combine(NULL, &s->members, h->rows, &s->class_means, &s->v);
}

static bool discriminates(const Convex *c)
{
    return c->scatter.alpha != 0 || c->scatter.beta != 0;
}

static const Block *u_of(const Convex *c)
{
    return discriminates(c) ? &c->scatter.u : &c->h;
}

static bool update_h(Convex *c, Error *err)
{
    ptrdiff_t all = c->h.rows, negative = c->gram.negative_rows;
    Block *ap = &c->first, *an = &c->second;
    const Block *up = &c->p;
    if (!gram_parts_product(&c->gram, c->a, c->p, c->n, err))
        return false;
    symmetric(&c->a, &c->p, all, ap);
    combine(&c->n, u_of(c), all, ap, &c->down);
    if (negative) {
        symmetric(&c->a, &c->n, negative, an);
        combine(up, u_of(c), all, an, &c->up);
        up = &c->up;
    }
    if (discriminates(c)) {
        combine(up, &c->scatter.v, all, ap, &c->up);
        up = &c->up;
        if (negative)
            combine(&c->down, &c->scatter.v, all, an, &c->down);
    }
    update_multiply(c->h, *up, c->down, BY_ROOT);
    if (discriminates(c))
        scatter_refresh(&c->scatter, &c->h);
    return true;
}

static bool update_a(Convex *c, Error *err)
{
    ptrdiff_t all = c->h.rows, negative = c->gram.negative_rows;
    Block *tu = &c->first, *tv = &c->second;
    symmetric(u_of(c), &c->h, all, tu);
    if (!gram_parts_product(&c->gram, c->h, c->up, c->negative_h, err))
        return false;
    combine(&c->negative_h, &c->p, all, tu, &c->down);
    combine(&c->up, &c->n, negative, tu, &c->up);
    if (discriminates(c)) {
        symmetric(&c->scatter.v, &c->h, all, tv);
        combine(&c->up, &c->p, all, tv, &c->up);
        combine(&c->down, &c->n, negative, tv, &c->down);
    }
    update_multiply(c->a, c->up, c->down, BY_ROOT);
    return true;
}

typedef enum { TO_GRAM_ORDER, TO_SPECTRA_ORDER } Reordering;

static void reorder_rows(Block m, const int *order, Reordering direction)
{
    g_autofree double *before = g_new(double, m.rows);
    for (ptrdiff_t k = 0; k < m.cols; k++) {
        block_widen(block_columns(m, k, 1), &(Matrix){before, m.rows, 1, m.rows});
        for (ptrdiff_t j = 0; j < m.rows; j++) {
            if (direction == TO_GRAM_ORDER)
                block_set(m, j, k, before[order[j]]);
            else
                block_set(m, order[j], k, before[j]);
        }
    }
}

static bool convex_init(Convex *c, const Training *train, int k, Error *err)
{
    Workspace *space = &c->space;
    g_auto(Matrix) h = {0}, a = {0};
    if (!start_clusters(train, k, NULL, &h, &a, err)
        || !workspace_copy(space, view_of(&h), &c->h, err)
        || !workspace_copy(space, view_of(&a), &c->a, err)
        || !gram_parts_init(space, &c->gram, train, k, err)
        || !workspace_packed(space, k, k, &c->first, err)
        || !workspace_packed(space, k, k, &c->second, err))
        return false;
    Block *tall[] = {&c->p, &c->n, &c->negative_h, &c->up, &c->down};
    for (size_t i = 0; i < G_N_ELEMENTS(tall); i++)
        if (!workspace_padded(space, c->h.rows, k, tall[i], err))
            return false;
    reorder_rows(c->a, c->gram.order, TO_GRAM_ORDER);
    reorder_rows(c->h, c->gram.order, TO_GRAM_ORDER);
    if (discriminates(c)) {
        if (!scatter_init(space, &c->scatter, train, c->gram.order, k, err))
            return false;
        scatter_refresh(&c->scatter, &c->h);
    }
    return true;
}

static void convex_free(Convex *c)
{
    g_free(c->scatter.sizes);
    g_free(c->scatter.stretch);
    workspace_free(&c->space);
    gram_parts_free(&c->gram);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Convex, convex_free)

bool convex_fit(const Method *method, const Training *train, int k, double alpha, double beta,
                Fit *fit, Error *err)
{
    g_auto(Convex)
        c = {.space.precision = train->precision, .scatter = {.alpha = alpha, .beta = beta}};
    if (!convex_init(&c, train, k, err))
        return false;
    for (int t = 0; t < train->iterations; t++)
        if (!update_h(&c, err) || !update_a(&c, err))
            return false;
    reorder_rows(c.a, c.gram.order, TO_SPECTRA_ORDER);
    reorder_rows(c.h, c.gram.order, TO_SPECTRA_ORDER);
    return convex_finish(method, train, c.a, c.h, fit, err);
}

bool convex_finish(const Method *method, const Training *train, Block weights, Block h_transposed,
                   Fit *fit, Error *err)
{
    g_auto(Matrix) a = {0}, h = {0}, w = {0};
    fit_diagnose(fit, 0, ITERATIONS_RUN, train->iterations);
    return block_to_matrix(weights, &a, err) && block_to_matrix(h_transposed, &h, err)
           && dense_product(train->spectra, AS_IS, view_of(&a), AS_IS, &w, err)
           && factors_finish(method, train->spectra, view_of(&w), view_of(&h), fit, err);
}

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
    Matrix members;      /* n by classes, 0 or 1 */
    Matrix sizes;        /* of the classes */
    Matrix class_means;  /* classes by k */
    Matrix overall_mean; /* the same in each row */
    Matrix stretch;      /* k times 1 + alpha */
    Matrix u, v;
} Scatter;

typedef struct {
    GramParts gram;
    Scatter scatter; /* zero for plain convex NMF */
    Matrix a, h;
    Matrix p, n;       /* G+ A and G- A */
    Matrix negative_h; /* G- H' */
    Matrix up, down;
    Matrix first, second; /* k by k */
} Convex;

static void combine(const Matrix *base, const Matrix *x, ptrdiff_t rows, const Matrix *small,
                    Matrix *out)
{
    skinny_combine(base ? base->data : NULL, view_rows(view_of(x), 0, rows), view_of(small),
                   block_rows(out, 0, rows));
}

static void symmetric(const Matrix *a, const Matrix *b, ptrdiff_t rows, Matrix *out)
{
    skinny_symmetric(view_rows(view_of(a), 0, rows), view_rows(view_of(b), 0, rows), block_of(out));
}

static bool scatter_init(Scatter *s, const Training *train, const int *order, int k, Error *err)
{
    ptrdiff_t n = train->spectra.cols, classes = train->class_count;
    if (!matrix_alloc_padded(&s->members, n, classes, err)
        || !matrix_alloc(&s->sizes, classes, 1, err)
        || !matrix_alloc(&s->class_means, classes, k, err)
        || !matrix_alloc(&s->overall_mean, classes, k, err) || !matrix_alloc(&s->stretch, k, 1, err)
        || !matrix_alloc_padded(&s->u, n, k, err) || !matrix_alloc_padded(&s->v, n, k, err))
        return false;
    for (ptrdiff_t j = 0; j < n; j++) {
        matrix_column(&s->members, train->labels[order[j]])[j] = 1;
        s->sizes.data[train->labels[order[j]]]++;
    }
    for (int c = 0; c < k; c++)
        s->stretch.data[c] = 1 + s->alpha;
    return true;
}

static void scatter_refresh(Scatter *s, const Matrix *h)
{
    skinny_correlate(view_of(&s->members), view_of(h), NO_FETCH, OVERWRITE,
                     block_of(&s->class_means));
    for (ptrdiff_t k = 0; k < h->cols; k++) {
        double *means = matrix_column(&s->class_means, k), total = 0;
        for (ptrdiff_t c = 0; c < s->members.cols; c++)
            total += means[c];
        for (ptrdiff_t c = 0; c < s->members.cols; c++) {
            means[c] *= (s->alpha + s->beta) / MAX(s->sizes.data[c], 1);
            matrix_column(&s->overall_mean, k)[c] = s->beta * total / (double)h->rows;
        }
    }
    matrix_assign(&s->u, view_of(h));
    update_scale(block_of(&s->u), s->stretch.data);
    combine(&s->u, &s->members, h->rows, &s->overall_mean, &s->u);
    combine(NULL, &s->members, h->rows, &s->class_means, &s->v);
}

static bool discriminates(const Convex *c)
{
    return c->scatter.alpha != 0 || c->scatter.beta != 0;
}

static const Matrix *u_of(const Convex *c)
{
    return discriminates(c) ? &c->scatter.u : &c->h;
}

static bool update_h(Convex *c, Error *err)
{
    ptrdiff_t all = c->h.rows, negative = c->gram.negative_rows;
    Matrix *ap = &c->first, *an = &c->second;
    const Matrix *up = &c->p;
    if (!gram_parts_product(&c->gram, &c->a, &c->p, &c->n, err))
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
    update_multiply(block_of(&c->h), view_of(up), view_of(&c->down), BY_ROOT);
    if (discriminates(c))
        scatter_refresh(&c->scatter, &c->h);
    return true;
}

static bool update_a(Convex *c, Error *err)
{
    ptrdiff_t all = c->h.rows, negative = c->gram.negative_rows;
    Matrix *tu = &c->first, *tv = &c->second;
    symmetric(u_of(c), &c->h, all, tu);
    if (!gram_parts_product(&c->gram, &c->h, &c->up, &c->negative_h, err))
        return false;
    combine(&c->negative_h, &c->p, all, tu, &c->down);
    combine(&c->up, &c->n, negative, tu, &c->up);
    if (discriminates(c)) {
        symmetric(&c->scatter.v, &c->h, all, tv);
        combine(&c->up, &c->p, all, tv, &c->up);
        combine(&c->down, &c->n, negative, tv, &c->down);
    }
    update_multiply(block_of(&c->a), view_of(&c->up), view_of(&c->down), BY_ROOT);
    return true;
}

typedef enum { TO_GRAM_ORDER, TO_SPECTRA_ORDER } Reordering;

static void reorder_rows(Matrix *m, const int *order, Reordering direction)
{
    g_autofree double *before = g_new(double, m->rows);
    for (ptrdiff_t k = 0; k < m->cols; k++) {
        double *column = matrix_column(m, k);
        memcpy(before, column, sizeof *before * m->rows);
        for (ptrdiff_t j = 0; j < m->rows; j++) {
            if (direction == TO_GRAM_ORDER)
                column[j] = before[order[j]];
            else
                column[order[j]] = before[j];
        }
    }
}

static bool convex_init(Convex *c, const Training *train, int k, Error *err)
{
    if (!start_clusters(train, k, NULL, &c->h, &c->a, err)
        || !gram_parts_init(&c->gram, train, k, err) || !matrix_alloc(&c->first, k, k, err)
        || !matrix_alloc(&c->second, k, k, err))
        return false;
    Matrix *tall[] = {&c->p, &c->n, &c->negative_h, &c->up, &c->down};
    for (size_t i = 0; i < G_N_ELEMENTS(tall); i++)
        if (!matrix_alloc_padded(tall[i], c->h.rows, k, err))
            return false;
    reorder_rows(&c->a, c->gram.order, TO_GRAM_ORDER);
    reorder_rows(&c->h, c->gram.order, TO_GRAM_ORDER);
    if (discriminates(c)) {
        if (!scatter_init(&c->scatter, train, c->gram.order, k, err))
            return false;
        scatter_refresh(&c->scatter, &c->h);
    }
    return true;
}

static void convex_free(Convex *c)
{
    Scatter *s = &c->scatter;
    Matrix *all[] = {&c->a,
                     &c->h,
                     &c->p,
                     &c->n,
                     &c->negative_h,
                     &c->up,
                     &c->down,
                     &c->first,
                     &c->second,
                     &s->members,
                     &s->sizes,
                     &s->class_means,
                     &s->overall_mean,
                     &s->stretch,
                     &s->u,
                     &s->v};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        matrix_free(all[i]);
    gram_parts_free(&c->gram);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Convex, convex_free)

bool convex_fit(const Method *method, const Training *train, int k, double alpha, double beta,
                Fit *fit, Error *err)
{
    g_auto(Convex) c = {.scatter = {.alpha = alpha, .beta = beta}};
    if (!convex_init(&c, train, k, err))
        return false;
    for (int t = 0; t < train->iterations; t++)
        if (!update_h(&c, err) || !update_a(&c, err))
            return false;
    reorder_rows(&c.a, c.gram.order, TO_SPECTRA_ORDER);
    reorder_rows(&c.h, c.gram.order, TO_SPECTRA_ORDER);
    return convex_finish(method, train, view_of(&c.a), view_of(&c.h), fit, err);
}

bool convex_finish(const Method *method, const Training *train, View weights, View h_transposed,
                   Fit *fit, Error *err)
{
    g_auto(Matrix) w = {0};
    fit_diagnose(fit, 0, ITERATIONS_RUN, train->iterations);
    return dense_product(train->spectra, AS_IS, weights, AS_IS, &w, err)
           && factors_finish(method, train->spectra, view_of(&w), h_transposed, fit, err);
}

#include "methods/projection/embedding.h"

#include <math.h>

#include "linalg/distributed.h"

bool embedding_part(const Fit *fit, const char *name, ptrdiff_t rows, ptrdiff_t cols, View *part,
                    Error *err)
{
    *part = fit_part(fit, name);
    return (part->data && (rows == ANY_SIZE || part->rows == rows)
            && (cols == ANY_SIZE || part->cols == cols))
           || error_set(err, ERROR_INPUT, "the model's %s is missing or has the wrong shape", name);
}

int embedding_alive(const Matrix *eigenvalues, double noise)
{
    int alive = 0;
    while (alive < eigenvalues->rows
           && eigenvalues->data[alive] > fmax(noise, 1e-12 * eigenvalues->data[0]))
        alive++;
    return alive;
}

void embedding_diagnose_dead(Fit *fit, int alive)
{
    for (int k = 1; k <= fit->components; k++)
        fit_diagnose(fit, k, DEAD_COMPONENTS, MAX(k - alive, 0));
}

static double mean_of(const double *x, ptrdiff_t n)
{
    double sum[4] = {0};
    ptrdiff_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (int chain = 0; chain < 4; chain++)
            sum[chain] += x[i + chain];
    for (; i < n; i++)
        sum[0] += x[i];
    return (sum[0] + sum[1] + sum[2] + sum[3]) / (double)n;
}

bool embedding_centre(const Distribution *distribution, Matrix *columns, Matrix *means, Error *err)
{
    ptrdiff_t n = columns->rows;
    if (!matrix_alloc(means, n, 1, err))
        return false;
    for (ptrdiff_t c = 0; c < columns->cols; c++)
        means->data[distributed_column(distribution, c)] = mean_of(matrix_column(columns, c), n);
    if (!distributed_combine(distribution, COMBINE_SUM, means, err))
        return false;
    double overall = mean_of(means->data, n);
    for (ptrdiff_t c = 0; c < columns->cols; c++) {
        double *column = matrix_column(columns, c),
               own = means->data[distributed_column(distribution, c)];
        for (ptrdiff_t i = 0; i < n; i++)
            column[i] += overall - (own + means->data[i]);
    }
    return true;
}

void embedding_dual_axes(const Matrix *eigenvalues, int alive, Matrix *vectors)
{
    for (int j = 0; j < vectors->cols; j++) {
        /* An axis that sums to zero ignores the new column's own mean. */
        double *v = matrix_column(vectors, j), mean = mean_of(v, vectors->rows);
        for (ptrdiff_t i = 0; i < vectors->rows; i++)
            v[i] = j < alive ? (v[i] - mean) / sqrt(eigenvalues->data[j]) : 0;
    }
}

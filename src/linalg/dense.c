#include "linalg/dense.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

#include "kernels/cross.h"

/* BLAS refuses a leading dimension of zero, even for an empty matrix. */
static int leading(ptrdiff_t stride)
{
    return (int)MAX(stride, 1);
}

const char *dense_library(void)
{
#ifdef OPENBLAS_VERSION
    return OPENBLAS_VERSION;
#else
    return "BLAS of unknown make";
#endif
}

const char *dense_kernels(void)
{
#ifdef OPENBLAS_VERSION
    return openblas_get_corename();
#else
    return "unknown";
#endif
}

bool dense_product(View a, Orientation a_as, View b, Orientation b_as, Matrix *product, Error *err)
{
    ptrdiff_t rows = a_as == AS_IS ? a.rows : a.cols, inner = a_as == AS_IS ? a.cols : a.rows;
    ptrdiff_t cols = b_as == AS_IS ? b.cols : b.rows;
    assert(inner == (b_as == AS_IS ? b.rows : b.cols));
    if (!matrix_alloc(product, rows, cols, err))
        return false;
    cblas_dgemm(CblasColMajor, a_as == AS_IS ? CblasNoTrans : CblasTrans,
                b_as == AS_IS ? CblasNoTrans : CblasTrans, (int)rows, (int)cols, (int)inner, 1,
                a.data, leading(a.stride), b.data, leading(b.stride), 0, product->data,
                leading(product->stride));
    return true;
}

bool dense_gram(View x, Matrix *gram, Error *err)
{
    return cross(x, x, NULL, NULL, gram, err);
}

bool dense_self_product(View m, bool of_rows, double factor, Matrix *product, Error *err)
{
    int size = (int)(of_rows ? m.rows : m.cols), inner = (int)(of_rows ? m.cols : m.rows);
    if (!matrix_alloc(product, size, size, err))
        return false;
    cblas_dsyrk(CblasColMajor, CblasLower, of_rows ? CblasNoTrans : CblasTrans, size, inner, factor,
                m.data, (int)m.stride, 0, product->data, size);
    return true;
}

bool dense_eigen(View a, Matrix *values, Matrix *vectors, Error *err)
{
    int n = (int)a.rows;
    g_auto(Matrix) lambda = {0}, v = {0};
    if (!matrix_alloc(&lambda, n, 1, err) || !matrix_copy(a, &v, err))
        return false;
    int info = LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', n, v.data, leading(n), lambda.data);
    if (info)
        return error_set(err, ERROR_NUMERIC, "the eigenproblem failed (dsyevd: %d)", info);
    for (int low = 0, high = n - 1; low < high; low++, high--) {
        cblas_dswap(1, lambda.data + low, 1, lambda.data + high, 1);
        cblas_dswap(n, matrix_column(&v, low), 1, matrix_column(&v, high), 1);
    }
    *values = matrix_steal(&lambda);
    *vectors = matrix_steal(&v);
    return true;
}

bool dense_pseudo_inverse(View a, double cutoff, Matrix *inverse, Error *err)
{
    int rank = (int)MIN(a.rows, a.cols);
    g_auto(Matrix) work = {0}, sigma = {0}, u = {0}, vt = {0};
    if (!matrix_copy(a, &work, err) || !matrix_alloc(&sigma, rank, 2, err)
        || !matrix_alloc(&u, a.rows, rank, err) || !matrix_alloc(&vt, rank, a.cols, err))
        return false;
    int info = LAPACKE_dgesvd(LAPACK_COL_MAJOR, 'S', 'S', (int)a.rows, (int)a.cols, work.data,
                              leading(a.rows), sigma.data, u.data, leading(a.rows), vt.data,
                              leading(rank), matrix_column(&sigma, 1));
    if (info)
        return error_set(err, ERROR_NUMERIC, "the SVD failed (dgesvd: %d)", info);
    for (int k = 0; k < rank; k++) {
        double scale = sigma.data[k] > cutoff * sigma.data[0] ? 1 / sigma.data[k] : 0;
        cblas_dscal((int)a.rows, scale, matrix_column(&u, k), 1);
    }
    return dense_product(view_of(&vt), TRANSPOSED, view_of(&u), TRANSPOSED, inverse, err);
}

double dense_dot(const double *x, const double *y, ptrdiff_t n)
{
    return cblas_ddot((int)n, x, 1, y, 1);
}

double dense_norm(const double *x, ptrdiff_t n)
{
    return sqrt(dense_dot(x, x, n));
}

double dense_fix_sign(double *x, ptrdiff_t n)
{
    if (n == 0 || x[cblas_idamax((int)n, x, 1)] >= 0)
        return 1;
    cblas_dscal((int)n, -1, x, 1);
    return -1;
}

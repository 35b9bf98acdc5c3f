/* The ranks form a 1 by P grid, so each holds whole columns: a spectrum's distances and geodesics
 * never cross ranks. Only products and Cholesky factors are asked of ScaLAPACK. Its eigensolvers
 * need room for several more matrices, and near the block size return wrong vectors silently. */
#include "parallel/scalapack.h"

#include "parallel/team_mpi.h"

/* ScaLAPACK ships no header. Its Fortran routines take the length of each character argument. */
int Csys2blacs_handle(MPI_Comm ranks);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int *grid, const char *order, int rows, int cols);
void Cblacs_gridexit(int grid);
void pdgemm_(const char *a_as, const char *b_as, const int *m, const int *n, const int *k,
             const double *alpha, const double *a, const int *ia, const int *ja,
             const int *a_layout, const double *b, const int *ib, const int *jb,
             const int *b_layout, const double *beta, double *c, const int *ic, const int *jc,
             const int *c_layout);
void pdpotrf_(const char *triangle, const int *n, double *a, const int *ia, const int *ja,
              const int *a_layout, int *info, size_t triangle_length);
void pdpotrs_(const char *triangle, const int *n, const int *count, const double *a, const int *ia,
              const int *ja, const int *a_layout, double *b, const int *ib, const int *jb,
              const int *b_layout, int *info, size_t triangle_length);

enum { FEWEST_SAMPLES = 2000, PIECE_VALUES = 1 << 20 };

typedef struct {
    Distribution distribution;
    Team *team;
    int handle, grid;
    bool failed; /* all ranks know, so there is nothing more to agree on */
} ProcessGrid;

/* A ScaLAPACK array descriptor. */
typedef struct {
    int words[9];
} Descriptor;

static const int one = 1;

static Descriptor layout(const ProcessGrid *g, ptrdiff_t rows, ptrdiff_t cols,
                         ptrdiff_t column_block)
{
    return (Descriptor){
        {1, g->grid, (int)rows, (int)cols, DISTRIBUTED_BLOCK, (int)column_block, 0, 0, (int)rows}};
}

static Descriptor dealt(const ProcessGrid *g, View columns)
{
    assert(columns.stride == columns.rows);
    return layout(g, columns.rows, columns.rows, DISTRIBUTED_BLOCK);
}

/* One block of columns, which therefore lies on rank 0. */
static Descriptor on_first_rank(const ProcessGrid *g, View x)
{
    assert(x.stride == x.rows);
    return layout(g, x.rows, x.cols, MAX(x.cols, DISTRIBUTED_BLOCK));
}

static bool agree(void *context, bool ok, bool last, Error *err)
{
    ProcessGrid *g = context;
    ok = !g->failed && team_agree(g->team, ok, err);
    g->failed = !ok && !last;
    return ok;
}

static void combine(void *context, Combination how, double *values, ptrdiff_t count)
{
    const ProcessGrid *g = context;
    for (ptrdiff_t done = 0; done < count; done += PIECE_VALUES) {
        int piece = (int)MIN(count - done, PIECE_VALUES);
        if (how == COMBINE_FIRST_RANK)
            MPI_Bcast(values + done, piece, MPI_DOUBLE, 0, g->team->all);
        else
            MPI_Allreduce(MPI_IN_PLACE, values + done, piece, MPI_DOUBLE,
                          how == COMBINE_SUM ? MPI_SUM : MPI_MIN, g->team->all);
    }
}

static void multiply(void *context, View columns, View x, Matrix *product)
{
    int n = (int)x.rows, count = (int)x.cols;
    Descriptor a = dealt(context, columns), b = on_first_rank(context, x);
    pdgemm_("T", "N", &n, &count, &n, &(double){1}, columns.data, &one, &one, a.words, x.data, &one,
            &one, b.words, &(double){0}, product->data, &one, &one, b.words);
}

static bool factor(void *context, Matrix *columns)
{
    const ProcessGrid *g = context;
    int n = (int)columns->rows, info = 0;
    pdpotrf_("L", &n, columns->data, &one, &one, dealt(g, view_of(columns)).words, &info, 1);
    return team_sum(g->team, info != 0) == 0;
}

static void solve(void *context, View lower, Matrix *x)
{
    int n = (int)x->rows, count = (int)x->cols, info = 0;
    Descriptor a = dealt(context, lower), b = on_first_rank(context, view_of(x));
    pdpotrs_("L", &n, &count, lower.data, &one, &one, a.words, x->data, &one, &one, b.words, &info,
             1);
    assert(info == 0);
}

Distribution *scalapack_open(Team *team, const Settings *settings, ptrdiff_t samples)
{
    if (team_size(team) == 1 || settings->eigensolver == EIGENSOLVER_SERIAL
        || (settings->eigensolver == EIGENSOLVER_AUTO && samples < FEWEST_SAMPLES))
        return NULL;
    ProcessGrid *g = g_new(ProcessGrid, 1);
    *g = (ProcessGrid){
        .distribution = {team->size, team->rank, g, agree, combine, multiply, factor, solve},
        .team = team,
        .handle = Csys2blacs_handle(team->all)};
    g->grid = g->handle;
    Cblacs_gridinit(&g->grid, "R", 1, team->size);
    return &g->distribution;
}

void scalapack_close(Distribution *distribution)
{
    if (!distribution)
        return;
    ProcessGrid *g = distribution->context;
    Cblacs_gridexit(g->grid);
    Cfree_blacs_system_handle(g->handle);
    g_free(g);
}

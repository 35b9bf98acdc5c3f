#include "model/fingerprints.h"

#include <math.h>
#include <stdlib.h>

#include "core/rng.h"
#include "core/sort.h"
#include "linalg/dense.h"

/* Saved fingerprints depend on these numbers, on the directions and on the hash. */
enum {
    DIRECTIONS = 8,
    POINTS_FOR_RESCALING = 16, /* with fewer, spectra can be proportional by chance */
    HASH_BITS = 52             /* which a double holds exactly */
};
static const double WIDEST = 0x1p-2, NARROWEST = 0x1p-32, WIDTH_WITHOUT_TRAINING = 0x1p-20;
/* A copy may have moved by this share of a cell. The wide margin takes 256 look-ups. */
static const double MARGIN = 0.125, WIDE_MARGIN = 0.5;

static bool project(View spectra, Matrix *places, Error *err)
{
    g_auto(Matrix) directions = {0};
    Rng rng = rng_named(0, "fingerprints");
    if (!matrix_alloc(&directions, spectra.rows, DIRECTIONS, err))
        return false;
    for (ptrdiff_t i = 0; i < spectra.rows * DIRECTIONS; i++)
        directions.data[i] = 3 * (rng_uniform(&rng) - 0.5);
    if (!dense_product(view_of(&directions), TRANSPOSED, spectra, AS_IS, places, err))
        return false;
    for (ptrdiff_t j = 0; j < spectra.cols; j++) {
        double *place = matrix_column(places, j);
        double length = dense_norm(view_column(spectra, j), spectra.rows);
        bool usable = length > 0 && isfinite(length);
        for (int d = 0; d < DIRECTIONS; d++)
            place[d] = usable && isfinite(place[d]) ? place[d] / length : 0;
        if (usable && spectra.rows < POINTS_FOR_RESCALING)
            place[0] += log(length);
    }
    return true;
}

/* Each bit of `across` steps into the nearer neighbouring cell along one direction. */
static uint64_t cell_hash(const double *place, double width, unsigned across)
{
    uint64_t hash = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        double at = place[d] / width, cell = floor(at);
        if (across >> d & 1)
            cell += at - cell < 0.5 ? -1 : 1;
        hash = rng_next(&(Rng){hash ^ (uint64_t)llround(cell)});
    }
    return hash >> (64 - HASH_BITS);
}

/* Fills `hashes` with those of the occupied cells, and returns how many there are. */
static ptrdiff_t occupied_cells(const Matrix *places, double width, double *hashes)
{
    ptrdiff_t count = 0;
    for (ptrdiff_t j = 0; j < places->cols; j++)
        hashes[j] = (double)cell_hash(matrix_column(places, j), width, 0);
    sort_reals(hashes, places->cols);
    for (ptrdiff_t j = 0; j < places->cols; j++)
        if (count == 0 || hashes[j] != hashes[count - 1])
            hashes[count++] = hashes[j];
    return count;
}

/* Cells that part nine in ten of the training spectra are about as wide as these lie apart. The
 * cells that are kept are far narrower, so that no new spectrum falls in one by chance. */
bool fingerprints_learn(View spectra, Fingerprints *prints, Error *err)
{
    g_auto(Matrix) places = {0};
    if (!project(spectra, &places, err) || !matrix_alloc(&prints->hashes, spectra.cols, 1, err))
        return false;
    double *hashes = prints->hashes.data, width = WIDEST;
    ptrdiff_t distinct = occupied_cells(&places, NARROWEST, hashes);
    while (width > NARROWEST && 10 * occupied_cells(&places, width, hashes) < 9 * distinct)
        width /= 2;
    prints->width = width * (spectra.rows < POINTS_FOR_RESCALING ? 0x1p-16 : 0x1p-8);
    prints->hashes.rows = occupied_cells(&places, prints->width, hashes);
    return true;
}

static int compare_hashes(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static bool is_known(const Fingerprints *prints, const double *place, double margin)
{
    unsigned near = 0;
    for (int d = 0; d < DIRECTIONS; d++) {
        double at = place[d] / prints->width;
        near |= (unsigned)(fabs(at - round(at)) < margin) << d;
    }
    /* Every subset of the walls that are near. */
    for (unsigned across = near;; across = (across - 1) & near) {
        double hash = (double)cell_hash(place, prints->width, across);
        if (bsearch(&hash, prints->hashes.data, (size_t)prints->hashes.rows, sizeof hash,
                    compare_hashes))
            return true;
        if (across == 0)
            return false;
    }
}

bool fingerprints_find(const Fingerprints *prints, View spectra, bool *known, uint64_t *own,
                       Error *err)
{
    g_auto(Matrix) places = {0};
    if (!project(spectra, &places, err))
        return false;
    bool any = false;
    for (ptrdiff_t j = 0; j < spectra.cols; j++) {
        const double *place = matrix_column(&places, j);
        known[j] = prints->hashes.data && is_known(prints, place, MARGIN);
        any |= known[j];
        own[j] = cell_hash(place, prints->hashes.data ? prints->width : WIDTH_WITHOUT_TRAINING, 0);
    }
    /* Where there are copies, coarse rounding may hide more, which would stay once those named
     * are left out. */
    for (ptrdiff_t j = 0; any && j < spectra.cols; j++)
        known[j] = known[j] || is_known(prints, matrix_column(&places, j), WIDE_MARGIN);
    return true;
}

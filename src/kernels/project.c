#include "kernels/project.h"

#include "kernels/vec.h"

/* A tile of AXES has room in the registers for only FULL_TILE_SPECTRA. */
enum { AXES = 4, SPECTRA = 4, FULL_TILE_SPECTRA = LANES == 8 ? 4 : 2 };

typedef struct {
    int axes, spectra; /* in use; constants once inlined */
    const double *axis[AXES], *spectrum[SPECTRA];
    Vec sum[SPECTRA][AXES];
} Tile;

INLINE Vec load(const double *from, ptrdiff_t count)
{
    return count == LANES ? vec_load(from) : vec_load_first(from, count);
}

INLINE void tile_add(Tile *tile, const double *origin, ptrdiff_t i, ptrdiff_t count)
{
    /* Only a full tile has few enough spectra to leave a register for each axis. */
    Vec held[AXES] = {0};
    UNROLL
    for (int a = 0; a < AXES; a++)
        if (tile->axes == AXES)
            held[a] = vec_held(load(tile->axis[a] + i, count));
    UNROLL
    for (int s = 0; s < tile->spectra; s++) {
        Vec x = load(tile->spectrum[s] + i, count);
        if (origin)
            x -= load(origin + i, count);
        UNROLL
        for (int a = 0; a < tile->axes; a++)
            tile->sum[s][a] = vec_add_product(
                tile->sum[s][a], x, tile->axes == AXES ? held[a] : load(tile->axis[a] + i, count));
    }
}

/* A tile that overhangs repeats its last spectrum, so every feature takes the same instructions. */
INLINE void project_tile(View axes, const double *origin, View spectra, ptrdiff_t k, ptrdiff_t j,
                         int axis_count, int spectrum_count, Matrix *features)
{
    Tile tile = {.axes = axis_count, .spectra = spectrum_count};
    UNROLL
    for (int a = 0; a < axis_count; a++)
        tile.axis[a] = view_column(axes, k + a);
    UNROLL
    for (int s = 0; s < spectrum_count; s++)
        tile.spectrum[s] = view_column(spectra, MIN(j + s, spectra.cols - 1));

    ptrdiff_t whole = axes.rows - axes.rows % LANES;
    for (ptrdiff_t i = 0; i < whole; i += LANES)
        tile_add(&tile, origin, i, LANES);
    tile_add(&tile, origin, whole, axes.rows % LANES);

    UNROLL
    for (int s = 0; s < spectrum_count; s++) {
        UNROLL
        for (int a = 0; a < axis_count; a++)
            if (j + s < spectra.cols)
                matrix_column(features, j + s)[k + a] = vec_sum(tile.sum[s][a]);
    }
}

INLINE void project_all(View axes, const double *origin, View spectra, Matrix *features)
{
    ptrdiff_t rest = axes.cols % AXES, whole = axes.cols - rest;
    for (ptrdiff_t j = 0; j < spectra.cols; j += SPECTRA) {
        if (rest == 1)
            project_tile(axes, origin, spectra, whole, j, 1, SPECTRA, features);
        else if (rest == 2)
            project_tile(axes, origin, spectra, whole, j, 2, SPECTRA, features);
        else if (rest == 3)
            project_tile(axes, origin, spectra, whole, j, 3, SPECTRA, features);
        for (ptrdiff_t k = 0; k < whole; k += AXES)
            for (ptrdiff_t s = j; s < MIN(j + SPECTRA, spectra.cols); s += FULL_TILE_SPECTRA)
                project_tile(axes, origin, spectra, k, s, AXES, FULL_TILE_SPECTRA, features);
    }
}

void PER_ISA(project_into)(View axes, const double *origin, View spectra, Matrix *features)
{
    assert(axes.rows == spectra.rows);
    assert(features->rows == axes.cols && features->cols == spectra.cols);
    if (origin)
        project_all(axes, origin, spectra, features);
    else
        project_all(axes, NULL, spectra, features);
}

#include "methods/recursive/screening.h"

#include <float.h>
#include <math.h>

#include "kernels/lines.h"

/* In iterations at the present rate of drift. Scoring an inactive line costs about as much as
 * keeping it active for a few iterations, and moving it as much as for a few dozen. */
static const double FEWEST_TO_STAY_INACTIVE = 6, FEWEST_TO_DEACTIVATE = 32;
/* Lines this near their bound are scored along with the first, to save searching for them. */
static const double DUE_SOON = 16;
/* Added to every threshold, so that empty lines can be inactive when it is zero. */
static const double IMMATERIAL = 1e-150;
static const double UNMEASURED = -1;
enum { ENTRIES_PER_REVIEW = 1 << 20 };

static Drift drift_new(ptrdiff_t lines)
{
    Drift drift = {.tolerance = g_new(double, lines), .bound = g_new0(double, lines)};
    for (ptrdiff_t i = 0; i < lines; i++)
        drift.tolerance[i] = UNMEASURED;
    return drift;
}

/* Iterations until a line that is `slack` below the threshold would need scoring again. */
static double drift_iterations_left(const Drift *drift, ptrdiff_t i, double slack)
{
    return slack * drift->tolerance[i] / MAX(drift->rate, DBL_EPSILON);
}

static double drift_limit(const Drift *drift, ptrdiff_t i, double threshold)
{
    return drift->bound[i] + threshold * drift->tolerance[i];
}

Screen screen_new(RankOne *problem, Side *own, Side *other)
{
    return (Screen){problem, own, other, drift_new(own->count), drift_new(own->count), 0};
}

void screen_free(Screen *screen)
{
    g_free(screen->steps.tolerance);
    g_free(screen->steps.bound);
    g_free(screen->moves.tolerance);
    g_free(screen->moves.bound);
}

#define LINE_KERNEL(screen, name) TYPED_DISPATCH((screen)->problem->space.precision, name)

static Line line_at(const Screen *screen, ptrdiff_t i)
{
    const Side *other = screen->other;
    ptrdiff_t first = i * screen->own->stride;
    return (Line){.residual = block_at(screen->problem->residual, first, 0),
                  .state = block_at(screen->problem->state, first, 0),
                  .stride = other->stride,
                  .count = other->count,
                  .active = other->active,
                  .steps = screen->steps.total};
}

static double score_of(const Screen *screen, ptrdiff_t i)
{
    return block_get(screen->own->score, i, 0);
}

static void exchange(Block list, ptrdiff_t a, ptrdiff_t b)
{
    double kept = block_get(list, a, 0);
    block_set(list, a, 0, block_get(list, b, 0));
    block_set(list, b, 0, kept);
}

static void exchange_lines(Screen *screen, ptrdiff_t a, ptrdiff_t b)
{
    if (a == b)
        return;
    Side *own = screen->own;
    Line x = line_at(screen, a), y = line_at(screen, b);
    LINE_KERNEL(screen, line_exchange)(&x, &y);
    exchange(own->score, a, b);
    exchange(own->unit, a, b);
    double *lists[] = {screen->steps.tolerance, screen->steps.bound, screen->moves.tolerance,
                       screen->moves.bound};
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++)
        exchange((Block){.data = lists[k], .precision = PRECISION_DOUBLE}, a, b);
    int origin = own->origin[a];
    own->origin[a] = own->origin[b];
    own->origin[b] = origin;
}

static void score_inactive(Screen *screen, ptrdiff_t i)
{
    Line line = line_at(screen, i);
    block_set(screen->own->score, i, 0,
              LINE_KERNEL(screen, line_score)(&line, screen->other->unit.data));
}

/* For an active line. While it is inactive, each entry of Y stays between its present value and R,
 * and only those below R move, by at most R times the sum of the steps. */
static void measure_tolerances(Screen *screen, ptrdiff_t i)
{
    Line line = line_at(screen, i);
    LineSquares squares = LINE_KERNEL(screen, line_squares)(&line);
    screen->moves.tolerance[i] = 0.5 / sqrt(squares.size);
    screen->steps.tolerance[i] = 0.5 / sqrt(squares.rise);
}

static double safe_iterations(const Screen *screen, ptrdiff_t i, double threshold)
{
    double slack = threshold + IMMATERIAL - score_of(screen, i);
    return MIN(drift_iterations_left(&screen->steps, i, slack),
               drift_iterations_left(&screen->moves, i, slack));
}

static void set_bounds(Screen *screen, ptrdiff_t i)
{
    double score = score_of(screen, i) - IMMATERIAL;
    screen->steps.bound[i] = screen->steps.total - score * screen->steps.tolerance[i];
    screen->moves.bound[i] = screen->moves.total - score * screen->moves.tolerance[i];
}

/* Activates the lines before `end`. */
static void activate_until(Screen *screen, ptrdiff_t end)
{
    for (Side *own = screen->own; own->active < end; own->active++) {
        Line line = line_at(screen, own->active);
        score_inactive(screen, own->active);
        LINE_KERNEL(screen, line_activate)(&line);
    }
}

void screen_activate_all(Screen *screen)
{
    activate_until(screen, screen->own->count);
}

void screen_check(Screen *screen, double threshold)
{
    Drift *steps = &screen->steps, *moves = &screen->moves;
    if (steps->total <= steps->least_bound && moves->total <= moves->least_bound
        && threshold >= screen->threshold)
        return;
    Side *own = screen->own;
    ptrdiff_t end = own->active;
    double soon_steps = steps->total + DUE_SOON * steps->rate, first_steps = INFINITY;
    double soon_moves = moves->total + DUE_SOON * moves->rate, first_moves = INFINITY;
    for (ptrdiff_t i = own->active; i < own->count; i++) {
        if (drift_limit(steps, i, threshold) < soon_steps
            || drift_limit(moves, i, threshold) < soon_moves) {
            score_inactive(screen, i);
            if (safe_iterations(screen, i, threshold) < FEWEST_TO_STAY_INACTIVE) {
                exchange_lines(screen, i, end++);
                continue;
            }
            set_bounds(screen, i);
        }
        first_steps = MIN(first_steps, drift_limit(steps, i, threshold));
        first_moves = MIN(first_moves, drift_limit(moves, i, threshold));
    }
    steps->least_bound = first_steps;
    moves->least_bound = first_moves;
    screen->threshold = threshold;
    activate_until(screen, (end + own->granule - 1) / own->granule * own->granule);
}

static bool can_deactivate(Screen *screen, ptrdiff_t i, double threshold)
{
    if (block_get(screen->own->unit, i, 0) > 0 || score_of(screen, i) > threshold)
        return false;
    if (screen->moves.tolerance[i] == UNMEASURED)
        measure_tolerances(screen, i);
    return safe_iterations(screen, i, threshold) > FEWEST_TO_DEACTIVATE;
}

static void deactivate_last_line(Screen *screen)
{
    ptrdiff_t i = screen->own->active - 1;
    Line line = line_at(screen, i);
    measure_tolerances(screen, i);
    LINE_KERNEL(screen, line_deactivate)(&line);
    screen->own->active = i;
    screen->steps.bound[i] = screen->steps.least_bound = -INFINITY; /* the next check scores it */
}

bool screen_review(Screen *screen, double threshold)
{
    Side *own = screen->own;
    ptrdiff_t candidates = 0, search = 0;
    assert(own->granule > 0);
    ptrdiff_t most = MAX(own->granule, ENTRIES_PER_REVIEW / screen->other->count);
    for (ptrdiff_t i = 0; i < own->active && candidates < most; i++)
        candidates += can_deactivate(screen, i, threshold);
    bool unfinished = candidates == most;
    for (candidates -= candidates % own->granule; candidates > 0; candidates--) {
        ptrdiff_t last = own->active - 1;
        if (!can_deactivate(screen, last, threshold)) {
            while (!can_deactivate(screen, search, threshold))
                search++;
            exchange_lines(screen, search, last);
        }
        deactivate_last_line(screen);
    }
    return unfinished;
}

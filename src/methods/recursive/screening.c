#include "methods/recursive/screening.h"

#include <float.h>
#include <math.h>

/* In iterations at the present pace. Scoring a sleeper costs about as much as keeping it awake for
 * a few iterations, and moving it as much as for a few dozen. */
static const double SHORTEST_NAP = 6, WORTHWHILE_SLEEP = 32;
/* Sleepers that are due this soon are scored along with the first, to save searching for them. */
static const double DUE_SOON = 16;
/* Added to every threshold, so that empty lines can sleep when it is zero. */
static const double IMMATERIAL = 1e-150;
static const double UNMEASURED = -1;
enum { ENTRIES_PER_REVIEW = 1 << 20 };

static Odometer odometer_new(ptrdiff_t lines)
{
    Odometer odometer = {.tolerance = g_new(double, lines), .alarm = g_new0(double, lines)};
    for (ptrdiff_t i = 0; i < lines; i++)
        odometer.tolerance[i] = UNMEASURED;
    return odometer;
}

/* Iterations until a line that is `slack` below the threshold would need scoring again. */
static double odometer_nap(const Odometer *odometer, ptrdiff_t i, double slack)
{
    return slack * odometer->tolerance[i] / MAX(odometer->pace, DBL_EPSILON);
}

static double odometer_limit(const Odometer *odometer, ptrdiff_t i, double threshold)
{
    return odometer->alarm[i] + threshold * odometer->tolerance[i];
}

Screen screen_new(RankOne *problem, Side *own, Side *other)
{
    return (Screen){problem, own, other, odometer_new(own->count), odometer_new(own->count), 0};
}

void screen_free(Screen *screen)
{
    g_free(screen->clock.tolerance);
    g_free(screen->clock.alarm);
    g_free(screen->path.tolerance);
    g_free(screen->path.alarm);
}

/* One row or column of both matrices. */
typedef struct {
    double *r, *state;
    ptrdiff_t stride;
} Line;

static Line line_at(const Screen *screen, ptrdiff_t i)
{
    ptrdiff_t first = i * screen->own->stride;
    return (Line){screen->problem->residual.data + first, screen->problem->state.data + first,
                  screen->other->stride};
}

static double caught_up(Line line, ptrdiff_t j, double clock)
{
    double r = line.r[j * line.stride], y = line.state[j * line.stride] + clock * r;
    return MIN(y, r);
}

static void exchange(double *a, double *b)
{
    double kept = *a;
    *a = *b;
    *b = kept;
}

static void exchange_lines(Screen *screen, ptrdiff_t a, ptrdiff_t b)
{
    if (a == b)
        return;
    Side *own = screen->own;
    Line x = line_at(screen, a), y = line_at(screen, b);
    for (ptrdiff_t at = 0; at < screen->other->count * x.stride; at += x.stride) {
        exchange(x.r + at, y.r + at);
        exchange(x.state + at, y.state + at);
    }
    double *lists[] = {own->score,
                       own->unit,
                       screen->clock.tolerance,
                       screen->clock.alarm,
                       screen->path.tolerance,
                       screen->path.alarm};
    for (size_t k = 0; k < G_N_ELEMENTS(lists); k++)
        exchange(lists[k] + a, lists[k] + b);
    int origin = own->origin[a];
    own->origin[a] = own->origin[b];
    own->origin[b] = origin;
}

static double sleeper_score(const Screen *screen, ptrdiff_t i)
{
    Line line = line_at(screen, i);
    const double *unit = screen->other->unit;
    double even = 0, odd = 0;
    for (ptrdiff_t j = 0; j < screen->other->awake; j += 2) {
        even += unit[j] * caught_up(line, j, screen->clock.reading);
        odd += unit[j + 1] * caught_up(line, j + 1, screen->clock.reading);
    }
    return even + odd;
}

/* For a line that is awake. While it sleeps, each entry of Y stays between its present value and R,
 * and only those below R move, by at most R for each unit of the clock. */
static void measure_tolerances(Screen *screen, ptrdiff_t i)
{
    Line line = line_at(screen, i);
    double size = DBL_MIN, rise = DBL_MIN;
    for (ptrdiff_t j = 0; j < screen->other->count; j++) {
        double r = line.r[j * line.stride];
        double y = j < screen->other->awake ? line.state[j * line.stride]
                                            : caught_up(line, j, screen->clock.reading);
        size += MAX(y * y, r * r);
        rise += (y < r) * r * r;
    }
    screen->path.tolerance[i] = 0.5 / sqrt(size);
    screen->clock.tolerance[i] = 0.5 / sqrt(rise);
}

static double nap_length(const Screen *screen, ptrdiff_t i, double threshold)
{
    double slack = threshold + IMMATERIAL - screen->own->score[i];
    return MIN(odometer_nap(&screen->clock, i, slack), odometer_nap(&screen->path, i, slack));
}

static void set_alarms(Screen *screen, ptrdiff_t i)
{
    double score = screen->own->score[i] - IMMATERIAL;
    screen->clock.alarm[i] = screen->clock.reading - score * screen->clock.tolerance[i];
    screen->path.alarm[i] = screen->path.reading - score * screen->path.tolerance[i];
}

/* Wakes the first sleepers, up to `end`. */
static void wake_until(Screen *screen, ptrdiff_t end)
{
    for (Side *own = screen->own; own->awake < end; own->awake++) {
        Line line = line_at(screen, own->awake);
        own->score[own->awake] = sleeper_score(screen, own->awake);
        for (ptrdiff_t j = 0; j < screen->other->awake; j++)
            line.state[j * line.stride] = caught_up(line, j, screen->clock.reading);
    }
}

void screen_wake_all(Screen *screen)
{
    wake_until(screen, screen->own->count);
}

void screen_check(Screen *screen, double threshold)
{
    Odometer *clock = &screen->clock, *path = &screen->path;
    if (clock->reading <= clock->first_alarm && path->reading <= path->first_alarm
        && threshold >= screen->threshold)
        return;
    Side *own = screen->own;
    ptrdiff_t end = own->awake;
    double soon_clock = clock->reading + DUE_SOON * clock->pace, first_clock = INFINITY;
    double soon_path = path->reading + DUE_SOON * path->pace, first_path = INFINITY;
    for (ptrdiff_t i = own->awake; i < own->count; i++) {
        if (odometer_limit(clock, i, threshold) < soon_clock
            || odometer_limit(path, i, threshold) < soon_path) {
            own->score[i] = sleeper_score(screen, i);
            if (nap_length(screen, i, threshold) < SHORTEST_NAP) {
                exchange_lines(screen, i, end++);
                continue;
            }
            set_alarms(screen, i);
        }
        first_clock = MIN(first_clock, odometer_limit(clock, i, threshold));
        first_path = MIN(first_path, odometer_limit(path, i, threshold));
    }
    clock->first_alarm = first_clock;
    path->first_alarm = first_path;
    screen->threshold = threshold;
    wake_until(screen, (end + own->granule - 1) / own->granule * own->granule);
}

static bool is_drowsy(Screen *screen, ptrdiff_t i, double threshold)
{
    if (screen->own->unit[i] > 0 || screen->own->score[i] > threshold)
        return false;
    if (screen->path.tolerance[i] == UNMEASURED)
        measure_tolerances(screen, i);
    return nap_length(screen, i, threshold) > WORTHWHILE_SLEEP;
}

static void last_line_falls_asleep(Screen *screen)
{
    ptrdiff_t i = screen->own->awake - 1;
    Line line = line_at(screen, i);
    measure_tolerances(screen, i);
    for (ptrdiff_t j = 0; j < screen->other->awake; j++)
        line.state[j * line.stride] -= screen->clock.reading * line.r[j * line.stride];
    screen->own->awake = i;
    screen->clock.alarm[i] = screen->clock.first_alarm = -INFINITY; /* the next check scores it */
}

bool screen_review(Screen *screen, double threshold)
{
    Side *own = screen->own;
    ptrdiff_t drowsy = 0, search = 0;
    assert(own->granule > 0);
    ptrdiff_t most = MAX(own->granule, ENTRIES_PER_REVIEW / screen->other->count);
    for (ptrdiff_t i = 0; i < own->awake && drowsy < most; i++)
        drowsy += is_drowsy(screen, i, threshold);
    bool unfinished = drowsy == most;
    for (drowsy -= drowsy % own->granule; drowsy > 0; drowsy--) {
        ptrdiff_t last = own->awake - 1;
        if (!is_drowsy(screen, last, threshold)) {
            while (!is_drowsy(screen, search, threshold))
                search++;
            exchange_lines(screen, search, last);
        }
        last_line_falls_asleep(screen);
    }
    return unfinished;
}

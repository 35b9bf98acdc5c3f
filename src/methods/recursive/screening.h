/* Safe screening: the Lagrangian solver visits only an active set of rows and columns, and skips
 * those whose factor entry is provably zero.
 *
 * Where w h' is zero, an update only raises Y towards R: Y <- min(R, Y + step R). So with S the sum
 * of all steps, an inactive line holds Z = Y - S R instead, and its Y is min(R, Z + S R) at any
 * later time. Its score can rise in two ways only: with S, and as the other factor moves. Both are
 * bounded, and the score is computed afresh before the bounds reach the threshold, so the iterates
 * are those of the plain formulas. */
#pragma once

#include "methods/recursive/recursion.h"

/** One cause of rising scores. Each may use up half of a line's distance from the threshold. */
typedef struct {
    double total;       /* it only grows */
    double rate;        /* what the last iteration added */
    double *tolerance;  /* per line: how far the total may go for each unit of that distance */
    double *bound;      /* an inactive line is safe while total <= bound + threshold * tolerance */
    double least_bound; /* the least such limit */
} Drift;

/** The active set of one side. */
typedef struct {
    RankOne *problem;
    Side *own, *other;
    Drift steps, moves; /* the sum of the steps, and of the other factor's moves */
    double threshold;   /* which the least bounds assume */
} Screen;

/** Every line starts active. */
Screen screen_new(RankOne *problem, Side *own, Side *other);
void screen_free(Screen *screen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screen, screen_free)

static inline void drift_advance(Drift *drift, double distance)
{
    drift->total += distance;
    drift->rate = distance;
}

/** Activates, with a current score, every line that may score above `threshold`. */
void screen_check(Screen *screen, double threshold);
/** Activates every line, with a current score. */
void screen_activate_all(Screen *screen);
/** Deactivates the lines that look set to stay below `threshold` for long enough to pay. The
 * residual must have no negative values. True if it left some for later, to keep the call short. */
bool screen_review(Screen *screen, double threshold);

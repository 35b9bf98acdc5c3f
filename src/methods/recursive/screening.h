/* Lets the Lagrangian solver skip rows and columns whose factor entry is provably zero.
 *
 * Where w h' is zero, an update only raises Y towards R: Y <- min(R, Y + step R). So a line that
 * sleeps holds Z = Y - clock R instead, the clock being the sum of all steps, and its Y is
 * min(R, Z + clock R) at any later time. Its score can rise in two ways only: with the clock, and
 * as the other factor turns. Both are bounded, and the score is computed afresh before the bounds
 * reach the threshold, so the iterates are those of the plain formulas. */
#pragma once

#include "methods/recursive/recursion.h"

/** One cause of rising scores. Each may use up half of a sleeper's distance from the threshold. */
typedef struct {
    double reading;     /* it only grows */
    double pace;        /* what the last iteration added */
    double *tolerance;  /* per line: how far the reading may go for each unit of that distance */
    double *alarm;      /* a sleeper is safe while reading <= alarm + threshold * tolerance */
    double first_alarm; /* the least such bound */
} Odometer;

/** Watches over the sleepers of one side. */
typedef struct {
    RankOne *problem;
    Side *own, *other;
    Odometer clock, path; /* the sum of the steps, and of the other factor's moves */
    double threshold;     /* which the first alarms assume */
} Screen;

/** Every line starts awake. */
Screen screen_new(RankOne *problem, Side *own, Side *other);
void screen_free(Screen *screen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screen, screen_free)

static inline void odometer_advance(Odometer *odometer, double distance)
{
    odometer->reading += distance;
    odometer->pace = distance;
}

/** Wakes, with a current score, every line that may score above `threshold`. */
void screen_check(Screen *screen, double threshold);
/** Wakes every line, with a current score. */
void screen_wake_all(Screen *screen);
/** Puts to sleep the lines that look set to stay below `threshold` for long enough to pay. The
 * residual must have no negative values. True if it left some for later, to keep the call short. */
bool screen_review(Screen *screen, double threshold);

#include "kernels/scores.h"

#include <math.h>

#include "kernels/unfused.h"
#include "kernels/vec_math.h"

/* LANES cases from `first` on. Lanes past the last case repeat it. */
typedef struct {
    ptrdiff_t at[LANES];
    ptrdiff_t count;
} Lanes;

/* Unless NULL, `cases` lists the columns. */
INLINE Lanes lanes_from(ptrdiff_t first, ptrdiff_t total, const int *cases)
{
    Lanes lanes = {.count = MIN(LANES, total - first)};
    UNROLL
    for (int l = 0; l < LANES; l++) {
        ptrdiff_t j = MIN(first + l, total - 1);
        lanes.at[l] = cases ? cases[j] : j;
    }
    return lanes;
}

INLINE Vec gather(View scores, const Lanes *lanes, ptrdiff_t c)
{
    Vec v = {0};
    UNROLL
    for (int l = 0; l < LANES; l++)
        v[l] = scores.data[lanes->at[l] * scores.stride + c];
    return v;
}

INLINE void scatter(Matrix *scores, const Lanes *lanes, ptrdiff_t c, Vec v)
{
    UNROLL
    for (int l = 0; l < LANES; l++)
        scores->data[lanes->at[l] * scores->stride + c] = v[l];
}

INLINE Vec choose(Mask holds, Vec then, Vec otherwise)
{
    return (Vec)((holds & (Mask)then) | (~holds & (Mask)otherwise));
}

typedef struct {
    Vec best, second, winner;
} Leaders;

INLINE Leaders leaders_of(View scores, const Lanes *lanes)
{
    Leaders leaders = {gather(scores, lanes, 0), vec_fill(-INFINITY), {0}};
    for (ptrdiff_t c = 1; c < scores.rows; c++) {
        Vec score = gather(scores, lanes, c);
        Mask wins = score > leaders.best;
        leaders.second = vec_max(choose(wins, leaders.best, score), leaders.second);
        leaders.best = choose(wins, score, leaders.best);
        leaders.winner = choose(wins, vec_fill((double)c), leaders.winner);
    }
    return leaders;
}

void PER_ISA(winners_find)(View scores, int *winners)
{
    for (ptrdiff_t j = 0; j < scores.cols; j += LANES) {
        Lanes lanes = lanes_from(j, scores.cols, NULL);
        Vec winner = leaders_of(scores, &lanes).winner;
        UNROLL
        for (int l = 0; l < LANES; l++)
            winners[lanes.at[l]] = (int)winner[l];
    }
}

INLINE Vec lane_by_lane(double (*function)(double), Vec x)
{
    for (int l = 0; l < LANES; l++)
        x[l] = function(x[l]);
    return x;
}

INLINE Vec exp_by(LastDigits digits, Vec x)
{
    return digits == DIGITS_OF_LIBRARY ? lane_by_lane(exp, x) : vec_exp_fully(x);
}

INLINE Vec log_by(LastDigits digits, Vec x)
{
    return digits == DIGITS_OF_LIBRARY ? lane_by_lane(log, x) : vec_log_fully(x);
}

/* The winner's rivals are summed relative to the runner-up, so that odds never overflow. */
INLINE void replace_by_log_odds(Matrix *scores, LastDigits digits)
{
    View own = view_of(scores);
    for (ptrdiff_t j = 0; j < own.cols; j += LANES) {
        Lanes lanes = lanes_from(j, own.cols, NULL);
        Leaders top = leaders_of(own, &lanes);
        Vec rivals = {0}, runner_up = {0};
        for (ptrdiff_t c = 0; c < own.rows; c++) {
            Mask wins = top.winner == (double)c;
            Vec odds = exp_by(
                digits, choose(wins, top.second - top.best, gather(own, &lanes, c) - top.second));
            rivals += vec_where(~wins, odds);
            runner_up = choose(wins, odds, runner_up);
        }
        Vec total = 1 + vec_unfused_product(rivals, runner_up);
        for (ptrdiff_t c = 0; c < own.rows; c++) {
            Mask wins = top.winner == (double)c;
            Vec below = gather(own, &lanes, c) - top.best;
            Vec rest = log_by(digits, choose(wins, rivals, total - exp_by(digits, below)));
            scatter(scores, &lanes, c, choose(wins, top.best - top.second, below) - rest);
        }
    }
}

void PER_ISA(log_odds_replace)(Matrix *scores, LastDigits digits)
{
    if (digits == DIGITS_OF_LIBRARY)
        replace_by_log_odds(scores, DIGITS_OF_LIBRARY);
    else
        replace_by_log_odds(scores, DIGITS_OF_VECTORS);
}

INLINE Vec gather_labels(const int *labels, const Lanes *lanes)
{
    Vec v = {0};
    UNROLL
    for (int l = 0; l < LANES; l++)
        v[l] = labels[lanes->at[l]];
    return v;
}

void PER_ISA(brier_each)(View scores, const int *labels, double *distances)
{
    for (ptrdiff_t j = 0; j < scores.cols; j += LANES) {
        Lanes lanes = lanes_from(j, scores.cols, NULL);
        Vec best = leaders_of(scores, &lanes).best, label = gather_labels(labels, &lanes);
        Vec total = {0}, others = {0}, squares = {0};
        for (ptrdiff_t c = 0; c < scores.rows; c++) {
            Vec odds = vec_exp_fully(gather(scores, &lanes, c) - best);
            Vec wrong = vec_where(label != (double)c, odds);
            total += odds;
            others += wrong;
            squares += wrong * wrong;
        }
        vec_store_first(distances + j, (squares + others * others) / (total * total), lanes.count);
    }
}

void PER_ISA(gaps_fill)(View scores, const int *labels, const int *cases, double doubt, Gaps *gaps)
{
    Vec target[2] = {{0}, {0}}, logarithms = {0};
    double *terms = gaps->terms;
    for (ptrdiff_t j = 0; j < gaps->count; j += LANES) {
        Lanes lanes = lanes_from(j, gaps->count, cases);
        Leaders top = leaders_of(scores, &lanes);
        Vec label = gather_labels(labels, &lanes), before = gather(scores, &lanes, 0);
        Vec weight = vec_load_first(gaps->weights + j, lanes.count);
        /* Rival r is class r up to the winner, and class r + 1 from there on. */
        for (ptrdiff_t r = 0; r < gaps->rivals; r++, terms += 2 * LANES) {
            Vec after = gather(scores, &lanes, r + 1);
            Mask early = top.winner > (double)r;
            Vec gap = top.best - choose(early, before, after), logarithm = vec_log_fully(1 + gap);
            Mask is_true = label == choose(early, vec_fill((double)r), vec_fill((double)r + 1));
            Vec share = vec_where(is_true, weight * (1 - doubt));
            vec_store(terms, gap);
            vec_store(terms + LANES, logarithm);
            target[0] += share * gap;
            target[1] += share * logarithm;
            logarithms += vec_where(vec_first_lanes(lanes.count), logarithm);
            before = after;
        }
        Vec least = vec_where(top.winner == label, top.best - top.second);
        target[0] += weight * doubt * least;
        target[1] += weight * doubt * vec_log_fully(1 + least);
    }
    gaps->target[0] = vec_sum(target[0]);
    gaps->target[1] = vec_sum(target[1]);
    gaps->logarithms = vec_sum(logarithms);
}

Loss PER_ISA(gaps_loss)(const Gaps *gaps, double linear, double logarithmic)
{
    Vec value = {0}, slope[2] = {{0}, {0}}, curvature[2] = {{0}, {0}}, cross = {0};
    const double *terms = gaps->terms, *target = gaps->target;
    for (ptrdiff_t j = 0; j < gaps->count; j += LANES) {
        Vec total = vec_fill(1), sx = {0}, sy = {0}, sxx = {0}, syy = {0}, sxy = {0};
        for (ptrdiff_t r = 0; r < gaps->rivals; r++, terms += 2 * LANES) {
            Vec x = vec_load(terms), y = vec_load(terms + LANES);
            Vec odds = vec_exp_fully(-linear * x - logarithmic * y), ox = odds * x, oy = odds * y;
            total += odds;
            sx += ox;
            sy += oy;
            sxx += ox * x;
            syy += oy * y;
            sxy += ox * y;
        }
        Vec weight = vec_load_first(gaps->weights + j, MIN(LANES, gaps->count - j));
        Vec inverse = 1 / total, share = weight * inverse;
        value += weight * vec_log_fully(total);
        slope[0] += share * sx;
        slope[1] += share * sy;
        curvature[0] += share * (sxx - sx * sx * inverse);
        curvature[1] += share * (syy - sy * sy * inverse);
        cross += share * (sxy - sx * sy * inverse);
    }
    return (Loss){.at = {linear, logarithmic},
                  .value = linear * target[0] + logarithmic * target[1] + vec_sum(value),
                  .slope = {target[0] - vec_sum(slope[0]), target[1] - vec_sum(slope[1])},
                  .curvature = {vec_sum(curvature[0]), vec_sum(curvature[1])},
                  .cross = vec_sum(cross)};
}

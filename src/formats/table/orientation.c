#include "formats/table/orientation.h"

enum {
    ANY = G_MAXINT,
    RISING = EDGE_COUNT | EDGE_WHOLE,
    /* Samples are numbered in all the other ways too. */
    MEASURED = EDGE_AXIS | EDGE_STEPPED,
    ORDERED = RISING | MEASURED,
    UNORDERED = EDGE_SHUFFLED | EDGE_SCATTERED,
    NUMBERS = ORDERED | UNORDERED,
    TEXTS = EDGE_WORDS | EDGE_TERMS | EDGE_SAMPLES,
    NAMES = TEXTS | EDGE_SHUFFLED,
    NAMES_SAMPLES = CORNER_ID | CORNER_LABEL,
    SAYS_NOTHING = CORNER_BLANK | CORNER_OTHER
};

/* The first rule that fits decides: the corner and both edges must be among those listed, and every
 * clue listed must hold. What no rule fits is undecided. */
static const struct {
    Evidence needs;
    Orientation verdict;
} rules[] = {
    /* Words that say what an edge holds. Beside metabolites, "class" is their chemical class. */
    {{ANY, NUMBERS, ANY, LABELS_ACROSS}, IN_ROWS},
    {{CORNER_FEATURE, NAMES | EDGE_COUNT, ANY, 0}, IN_COLUMNS},
    {{ANY, ANY, ANY, LABELS_ACROSS}, IN_ROWS},
    {{ANY, ANY, NUMBERS, LABELS_DOWN}, IN_COLUMNS},
    {{ANY, ANY & ~EDGE_AXIS, ANY, LABELS_DOWN}, IN_COLUMNS},
    {{CORNER_FEATURE, EDGE_WHOLE, NAMES, 0}, UNDECIDED},
    /* An axis word stands over the axis, or before it. */
    {{CORNER_AXIS, ANY, NUMBERS, TALL | LONG_DOWN}, IN_COLUMNS},
    {{CORNER_AXIS, MEASURED, RISING | EDGE_SHUFFLED, 0}, UNDECIDED},
    {{CORNER_AXIS, ANY, NUMBERS, 0}, IN_COLUMNS},
    {{ANY, NUMBERS, ANY, ID_ACROSS}, IN_ROWS},
    /* Names made of a mass and a retention time. */
    {{ANY, NAMES | RISING, EDGE_PEAKS, 0}, IN_COLUMNS},
    {{ANY, EDGE_PEAKS, NAMES | RISING, 0}, IN_ROWS},
    /* One spectrum, unless it is the two parts of a FID. */
    {{ANY, ANY, ORDERED, TWO_COLUMNS}, IN_COLUMNS},
    {{ANY, ANY, UNORDERED, TWO_COLUMNS}, UNDECIDED},
    /* No heading over the first column, which may be the axis, the ids or the first point. */
    {{CORNER_POINT, ANY, MEASURED, LONG_DOWN}, IN_COLUMNS},
    {{CORNER_POINT, ANY, ANY, TEXT_ON_TOP}, IN_ROWS},
    {{CORNER_POINT, ANY, RISING, TALL | HUNDRED_DOWN}, IN_COLUMNS},
    {{CORNER_POINT, ANY, ANY, LONG_ACROSS | LONG_DOWN}, UNDECIDED},
    {{CORNER_POINT, ANY, ANY, LONG_ACROSS}, IN_ROWS},
    {{CORNER_POINT, ANY, TEXTS, 0}, IN_ROWS},
    {{CORNER_POINT, ORDERED, UNORDERED, 0}, IN_ROWS},
    {{CORNER_POINT, ANY, UNORDERED, WIDE}, IN_ROWS},
    {{CORNER_POINT, ANY, ANY, 0}, UNDECIDED},
    /* One edge is more like an axis than the other. */
    {{ANY, EDGE_AXIS, ANY & ~EDGE_AXIS, 0}, IN_ROWS},
    {{ANY, EDGE_STEPPED, ANY & ~MEASURED, 0}, IN_ROWS},
    {{ANY, NAMES | RISING, EDGE_AXIS, 0}, IN_COLUMNS},
    {{ANY, EDGE_STEPPED | EDGE_SCATTERED, EDGE_AXIS, LONG_DOWN}, IN_COLUMNS},
    {{ANY, NAMES, EDGE_STEPPED, 0}, IN_COLUMNS},
    {{SAYS_NOTHING, EDGE_COUNT, EDGE_STEPPED, 0}, IN_COLUMNS},
    {{SAYS_NOTHING, NAMES | EDGE_COUNT, EDGE_WHOLE, TALL | HUNDRED_DOWN}, IN_COLUMNS},
    {{NAMES_SAMPLES, EDGE_WORDS, EDGE_WHOLE, TALL | HUNDRED_DOWN}, IN_COLUMNS},
    {{NAMES_SAMPLES | CORNER_BLANK, TEXTS, EDGE_SCATTERED, 0}, IN_COLUMNS},
    /* One edge has names that only samples have. Under "id", S1 and S2 may be sensors. */
    {{ANY, ANY & ~EDGE_SAMPLES, EDGE_SAMPLES, 0}, IN_ROWS},
    {{ANY, EDGE_SAMPLES, EDGE_TERMS | EDGE_WHOLE, 0}, IN_COLUMNS},
    {{ANY & ~CORNER_ID, EDGE_SAMPLES, EDGE_WORDS | EDGE_COUNT, 0}, IN_COLUMNS},
    /* Numbers across are points, unless they could be the samples of a list of compounds. */
    {{ANY, RISING, EDGE_TERMS, HUNDRED_ACROSS | WIDE}, IN_ROWS},
    {{ANY, RISING, EDGE_TERMS, 0}, UNDECIDED},
    {{ANY, RISING | EDGE_SCATTERED, NAMES, 0}, IN_ROWS},
    {{ANY, EDGE_WHOLE | EDGE_SCATTERED, EDGE_COUNT, 0}, IN_ROWS},
    {{CORNER_ID | CORNER_OTHER, EDGE_SHUFFLED, NAMES, 0}, IN_ROWS},
    {{CORNER_OTHER, RISING | EDGE_SCATTERED, EDGE_SCATTERED, 0}, IN_ROWS},
    /* Whole numbers under "id" or "sample" are ids, if they are not too many. */
    {{NAMES_SAMPLES, EDGE_COUNT, EDGE_WHOLE, TALL}, UNDECIDED},
    {{NAMES_SAMPLES, RISING | EDGE_SCATTERED, RISING, 0}, IN_ROWS},
};

Orientation orientation_of(Evidence seen)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        Evidence needs = rules[i].needs;
        if ((needs.corner & seen.corner) && (needs.across & seen.across) && (needs.down & seen.down)
            && (needs.clues & seen.clues) == needs.clues)
            return rules[i].verdict;
    }
    return UNDECIDED;
}

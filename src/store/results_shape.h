/* What the writers and the readers of results.nc agree on. */
#pragma once

#define CONFIGURATION "problem method source_count"
#define CELL CONFIGURATION " repeat fold"

/** With more methods than this, their pairs are tested on the test BER alone. */
enum { MOST_FULLY_TESTED = 30 };

/** The values of `versus_best`. */
typedef enum { VERSUS_UNDEFINED = -1, VERSUS_SAME, VERSUS_WORSE, VERSUS_BETTER } Versus;

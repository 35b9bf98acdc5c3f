/* An undefined result is NaN with a reason beside it, never NaN alone. */
#pragma once

typedef enum {
    DEFINED = -1,
#define REASON(id, text) id,
#include "analysis/stats/reasons.def"
#undef REASON
    REASON_COUNT
} Reason;

/** NULL for DEFINED. */
static inline const char *reason_text(Reason reason)
{
    static const char *const texts[] = {
#define REASON(id, text) text,
#include "analysis/stats/reasons.def"
#undef REASON
    };

    return reason == DEFINED ? (const char *)0 : texts[reason];
}

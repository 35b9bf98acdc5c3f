/* The report of an evaluation or of a pool. It is made from evaluation.nc alone. */
#pragma once

#include "analysis/evaluation/evaluation.h"
#include "analysis/page/page.h"

static inline const char *evaluation_page_kind(bool pooled)
{
    return pooled ? "pool" : "evaluation";
}

Page *evaluation_page(const Evaluation *evaluation);

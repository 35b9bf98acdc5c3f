/* What an evaluation shows, in the plain sentences that both the terminal and the report print. */
#pragma once

#include "analysis/evaluation/evaluation.h"

/** The error, beside the study's and, if pooled, with the spread between centres. */
GPtrArray *evaluation_answer(const Evaluation *evaluation);
/** What was left out, and what limits the answer; perhaps nothing. */
GPtrArray *evaluation_cautions(const Evaluation *evaluation);
/** Both, around a table of the centres. The caller frees it. */
char *evaluation_summary(const Evaluation *evaluation);

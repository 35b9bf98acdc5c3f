/* The type in which a factorisation iterates. */
#pragma once

typedef enum { PRECISION_DOUBLE, PRECISION_SINGLE } Precision;

/* Numbers as text, whatever the locale. Each function writes at `next`, which has room for
 * PROFR_LONGEST_DECIMAL bytes, and returns the unterminated end. Async-signal-safe. */
#ifndef PROFR_BASE_DECIMAL_H
#define PROFR_BASE_DECIMAL_H

#include "base/hash.h"

enum { PROFR_LONGEST_DECIMAL = 64 };

/* With leading zeros up to `digits`, which is 1 to 39. */
char *profr_decimal_integer(char *next, profr_u128 value, int digits);

/* A finite value below 2^128 with exactly `decimals` (0 to 18) digits, halves away from zero. */
char *profr_decimal_fixed(char *next, double value, int decimals);

#endif

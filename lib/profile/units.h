/* Amounts as people read them: ASCII, three significant digits, halves rounded up. Each function
 * takes a finite value that is not negative. */
#ifndef PROFR_PROFILE_UNITS_H
#define PROFR_PROFILE_UNITS_H

#include "base/sink.h"
#include "profile/metric.h"

/* The multiple of a unit in which an amount is written: 1e6 and " ms", say. */
typedef struct {
    double size;
    const char *suffix;
} profr_scale;

profr_scale profr_units_scale(double amount, profr_unit unit);

/* "400 ms" and "3600 s"; "12.5", "12345" and "1.23M"; "512 B" and "1.50 MiB". */
void profr_units_amount(profr_sink *sink, double amount, profr_unit unit);

/* "0.25", "12.5" or "1235": no zeros at the end of the decimals. */
void profr_units_number(profr_sink *sink, double value);

/* 0.524 as "52%". */
void profr_units_percent(profr_sink *sink, double fraction);

/* Whether the text begins with what follows the figure of a time or size, such as " ms". */
bool profr_units_begin(const char *text);

#endif

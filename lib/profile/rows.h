/* A merge's paths as a summary's rows. */
#ifndef PROFR_PROFILE_ROWS_H
#define PROFR_PROFILE_ROWS_H

#include "profile/summary.h"

/* Fills the summary's metrics and rows. With `unalike`, every statistic is an estimate. Returns
 * each path's row, in the summary's arena, or NULL when memory is short. */
const uint32_t *profr_rows_build(const profr_merge *merge, bool unalike, profr_summary *summary);

#endif

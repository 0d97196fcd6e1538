/* Two runs side by side: each region's maximum wall time, and what became of it. */
#ifndef PROFR_REPORT_DIFF_H
#define PROFR_REPORT_DIFF_H

#include "profile/summary.h"

enum { PROFR_BEFORE, PROFR_AFTER, PROFR_SIDES };

typedef struct {
    const profr_summary *runs[PROFR_SIDES];
    const char *labels[PROFR_SIDES]; /* as the user named them */
    double fail_over;                /* percent, or NAN for no verdict */
    /* Percents of the run, held against a region's maximum wall time. */
    double least_judged; /* in the new run */
    double least_shown;  /* in either */
} profr_diff_options;

/* One region in one run. Times are nanoseconds; all are NAN where the run lacks the region. */
typedef struct {
    uint32_t row; /* or PROFR_NONE */
    double max, mean, self;
    double imbalance; /* NAN too where the mean is 0 */
} profr_diff_side;

/* A ratio is NAN unless both runs have the region, and it can be divided. */
typedef struct {
    profr_diff_side sides[PROFR_SIDES];
    double change, self_change; /* a run that lacks the region counts as 0 */
    double relative_change;
    double speedup, efficiency; /* NAN too where the runs have equally many ranks */
    bool by_work;               /* the imbalance is of work, not of wall time */
    bool estimated, regressed;
} profr_diff_entry;

typedef struct {
    profr_diff_options options;
    profr_diff_entry *entries; /* the whole run, then the largest change either way first */
    size_t count, hidden, regressions;
    profr_arena arena;
} profr_diff;

/* False when memory is short. Free the diff either way. */
bool profr_diff_make(profr_diff *diff, profr_diff_options options);
void profr_diff_free(profr_diff *diff);

/* The side that an entry takes its name from. */
static inline int profr_diff_named_side(const profr_diff_entry *entry)
{
    return entry->sides[PROFR_AFTER].row == PROFR_NONE ? PROFR_BEFORE : PROFR_AFTER;
}

/* A failure shows in the sink. */
void profr_diff_text(profr_sink *sink, const profr_diff *diff);
void profr_diff_json(profr_sink *sink, const profr_diff *diff);

#endif

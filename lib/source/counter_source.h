/* Running totals of one thread that are read before and after a call: rusage, PAPI. */
#ifndef PROFR_SOURCE_COUNTER_SOURCE_H
#define PROFR_SOURCE_COUNTER_SOURCE_H

#include "profile/metric.h"

#include <stdint.h>

typedef struct {
    const char *name;
    profr_quality quality; /* estimated: multiplexed; unmeasured: this rank cannot have it */
} profr_counter;

/* A source is never freed, because a thread may close it long after its run has ended. Each
 * function is called on the thread that is being counted. */
typedef struct profr_counter_source {
    profr_source source;
    size_t count;
    const profr_counter *counters;
    /* False if this thread cannot be counted; it then gets no read or close. */
    bool (*open)(const struct profr_counter_source *source, void **state);
    /* Fills all `count` totals, with 0 for an unmeasured one. After false it is not read again. */
    bool (*read)(void *state, uint64_t *totals);
    void (*close)(void *state);
} profr_counter_source;

#endif

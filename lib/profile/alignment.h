/* Putting one rank's trace on the clock that all share. */
#ifndef PROFR_PROFILE_ALIGNMENT_H
#define PROFR_PROFILE_ALIGNMENT_H

#include "profile/trace.h"

typedef struct {
    int64_t start_ns;  /* of the trace, on the shared clock */
    double drift;      /* what that clock gains on the rank's, as a fraction */
    uint64_t error_ns; /* at the moments when the clocks were matched */
} profr_alignment;

/* By the head's matches with rank 0's clock, of which it has one or more. */
profr_alignment profr_alignment_measured(const profr_trace_head *head);

/* A time within the trace, on the shared clock. A later time never gives an earlier one. */
int64_t profr_alignment_apply(profr_alignment alignment, uint64_t trace_ns);

#endif

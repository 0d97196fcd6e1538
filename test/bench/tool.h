/* The timing library that this program is built for. */
#ifndef PROFR_BENCH_TOOL_H
#define PROFR_BENCH_TOOL_H

#include "bench.h"

#include TOOL_HEADER

/* Enters regions 0 to count - 1 once each. */
static inline void visit_regions(long count)
{
    region_name name;
    for (long number = 0; number < count; number++) {
        TOOL_START(name_region(name, number));
        TOOL_STOP(name);
    }
}

#endif

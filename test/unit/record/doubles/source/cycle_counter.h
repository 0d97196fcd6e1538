/* A test double of the cycle counter: it runs at 2 GHz on the clock of doubles/clock.h. */
#ifndef PROFR_SOURCE_CYCLE_COUNTER_H
#define PROFR_SOURCE_CYCLE_COUNTER_H

#include "doubles/clock.h"

#define PROFR_CYCLE_COUNTER "double"

static inline uint64_t profr_cycle_counter(void)
{
    return 2 * double_clock_ns;
}

#endif

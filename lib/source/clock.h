/* The clock that times regions: the cycle counter where the kernel trusts it, else the monotonic
 * clock. Ticks become nanoseconds only when someone looks. */
#ifndef PROFR_SOURCE_CLOCK_H
#define PROFR_SOURCE_CLOCK_H

#include "base/clocks.h"
#include "source/cycle_counter.h"
#include "source/system_clock.h"

/* Chooses the clock, the first time. Call it before the rest, which is async-signal-safe. */
void profr_clock_start(void);

bool profr_clock_counts_cycles(void);
const char *profr_clock_name(void);
uint64_t profr_clock_ticks(void);

/* One moment, in ticks and on the monotonic clock. */
typedef struct {
    uint64_t ticks, ns;
} profr_instant;

profr_instant profr_clock_instant(void);

/* Measured against the monotonic clock since the start, so no start-up is spent calibrating, and
 * any interval so far converts to within about 100 ns. */
double profr_clock_ns_per_tick(void);

#endif

#include "base/clocks.h"

uint64_t profr_monotonic_ns(void)
{
    return profr_read_clock(CLOCK_MONOTONIC);
}

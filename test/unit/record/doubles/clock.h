/* A test double of the kernel's clock, which moves only when a test moves it. */
#ifndef PROFR_TEST_DOUBLES_CLOCK_H
#define PROFR_TEST_DOUBLES_CLOCK_H

#include <stdint.h>

extern _Atomic uint64_t double_clock_ns;

static inline void elapse(uint64_t nanoseconds)
{
    double_clock_ns += nanoseconds;
}

#endif

/* The processor's own clock, and the kernel's name for it. */
#ifndef PROFR_SOURCE_CYCLE_COUNTER_H
#define PROFR_SOURCE_CYCLE_COUNTER_H

#include <stdint.h>

#if defined(__x86_64__)
#define PROFR_CYCLE_COUNTER "tsc"

static inline uint64_t profr_cycle_counter(void)
{
    return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__)
#define PROFR_CYCLE_COUNTER "arch_sys_counter"

static inline uint64_t profr_cycle_counter(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#else
/* No kernel has a clock of this name, so the counter is never read. */
#define PROFR_CYCLE_COUNTER "(none)"

static inline uint64_t profr_cycle_counter(void)
{
    return 0;
}

#endif
#endif

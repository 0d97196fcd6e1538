/* The kernel's clocks. */
#ifndef PROFR_SOURCE_SYSTEM_CLOCK_H
#define PROFR_SOURCE_SYSTEM_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Async-signal-safe. */
uint64_t profr_monotonic_ns(void);

/* Whether the kernel keeps time by the named counter, and so vouches that it is steady and the
 * same on every core. */
bool profr_kernel_trusts(const char *counter);

#endif

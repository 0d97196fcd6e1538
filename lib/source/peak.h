/* The process's peak memory, cheaply enough to be read around a call. ru_maxrss survives exec, so
 * it stands still at the launcher's peak until the process has outgrown that. */
#ifndef PROFR_SOURCE_PEAK_H
#define PROFR_SOURCE_PEAK_H

#include <stdint.h>
#include <sys/resource.h>

/* One thread's. */
typedef struct profr_peak_watch profr_peak_watch;

/* NULL when memory is short. The caller frees it. */
profr_peak_watch *profr_peak_watch_new(void);

/* `usage` is the calling thread's, just read. Async-signal-safe. */
uint64_t profr_peak_bytes(profr_peak_watch *watch, const struct rusage *usage);

/* The CPU time that those calls have spent on the true peak, which is no region's. */
uint64_t profr_peak_spent_ns(const profr_peak_watch *watch);

#endif

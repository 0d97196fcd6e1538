#include "source/peak.h"

#include "source/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

/* The true peak costs several readings of rusage, so it is kept until it may be well out of date.
 */
enum { STALE_FAULTS = 64, STALE_NS = 10 * 1000 * 1000 };

struct profr_peak_watch {
    uint64_t bytes, faults, time_ns; /* at the latest look */
};

static uint64_t launchers_peak; /* 0 if it was outgrown from the start */

static void find_launchers_peak(void)
{
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return;
    uint64_t reported = (uint64_t)usage.ru_maxrss * 1024, own = profr_process_peak_rss_bytes();
    launchers_peak = own && own < reported ? reported : 0;
}

profr_peak_watch *profr_peak_watch_new(void)
{
    static pthread_once_t found = PTHREAD_ONCE_INIT;
    pthread_once(&found, find_launchers_peak);
    return calloc(1, sizeof(profr_peak_watch));
}

uint64_t profr_peak_bytes(profr_peak_watch *watch, const struct rusage *usage)
{
    uint64_t reported = (uint64_t)usage->ru_maxrss * 1024;
    if (reported > launchers_peak)
        return reported;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t time_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    uint64_t faults = (uint64_t)(usage->ru_minflt + usage->ru_majflt);
    if (faults - watch->faults >= STALE_FAULTS || time_ns - watch->time_ns >= STALE_NS) {
        int program_errno = errno;
        uint64_t own = profr_process_peak_rss_bytes();
        errno = program_errno;
        *watch = (profr_peak_watch){own ? own : watch->bytes, faults, time_ns};
    }
    return watch->bytes ? watch->bytes : reported;
}

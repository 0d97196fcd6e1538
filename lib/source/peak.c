#include "source/peak.h"

#include "base/clocks.h"
#include "source/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* The true peak costs many readings of rusage, so it is kept until it may be well out of date. On a
 * thread with no page faults, only another thread can have raised it. */
enum { STALE_FAULTS = 64, STALE_NS = 10 * 1000 * 1000, STALE_WITHOUT_FAULTS_NS = 10 * STALE_NS };

struct profr_peak_watch {
    uint64_t bytes, faults, time_ns; /* at the latest look */
    uint64_t spent_ns;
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
    uint64_t time_ns = profr_monotonic_ns(),
             faults = (uint64_t)(usage->ru_minflt + usage->ru_majflt);
    if (faults - watch->faults >= STALE_FAULTS ||
        time_ns - watch->time_ns >= (faults > watch->faults ? STALE_NS : STALE_WITHOUT_FAULTS_NS)) {
        int program_errno = errno;
        uint64_t before = profr_read_clock(CLOCK_THREAD_CPUTIME_ID),
                 own = profr_process_peak_rss_bytes();
        *watch = (profr_peak_watch){own ? own : watch->bytes, faults, time_ns,
                                    watch->spent_ns + profr_read_clock(CLOCK_THREAD_CPUTIME_ID) -
                                        before};
        errno = program_errno;
    }
    return watch->bytes ? watch->bytes : reported;
}

uint64_t profr_peak_spent_ns(const profr_peak_watch *watch)
{
    return watch->spent_ns;
}

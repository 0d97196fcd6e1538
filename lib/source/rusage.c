#include "source/rusage.h"

#include "base/clocks.h"
#include "base/saturate.h"
#include "source/peak.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum {
    CPU,
    USER,
    SYSTEM,
    MINOR_FAULTS,
    MAJOR_FAULTS,
    VOLUNTARY_SWITCHES,
    INVOLUNTARY_SWITCHES,
    BLOCKS_IN,
    BLOCKS_OUT,
    PEAK_RSS,
    COUNTERS
};

static const profr_counter counters[COUNTERS] = {
    [CPU] = {.name = "cpu"},
    [USER] = {.name = "user"},
    [SYSTEM] = {.name = "system"},
    [MINOR_FAULTS] = {.name = "minor_faults"},
    [MAJOR_FAULTS] = {.name = "major_faults"},
    [VOLUNTARY_SWITCHES] = {.name = "voluntary_switches"},
    [INVOLUNTARY_SWITCHES] = {.name = "involuntary_switches"},
    [BLOCKS_IN] = {.name = "blocks_in"},
    [BLOCKS_OUT] = {.name = "blocks_out"},
    [PEAK_RSS] = {.name = "peak_rss_growth"},
};

static bool open_thread(const profr_counter_source *source, void **state)
{
    (void)source;
    *state = profr_peak_watch_new();
    return *state != NULL;
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * PROFR_SECOND_NS + (uint64_t)time.tv_usec * 1000;
}

static bool read_thread(void *state, uint64_t *totals)
{
    struct timespec cpu;
    struct rusage usage;
    /* getrusage alone lags until the next scheduler tick. Reading the CPU clock first is exact, and
     * brings it up to date. */
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu) != 0 || getrusage(RUSAGE_THREAD, &usage) != 0)
        return false;
    totals[CPU] = profr_timespec_ns(cpu) - profr_peak_spent_ns(state);
    totals[USER] = nanoseconds(usage.ru_utime);
    totals[SYSTEM] = nanoseconds(usage.ru_stime);
    totals[MINOR_FAULTS] = (uint64_t)usage.ru_minflt;
    totals[MAJOR_FAULTS] = (uint64_t)usage.ru_majflt;
    totals[VOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nvcsw;
    totals[INVOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nivcsw;
    totals[BLOCKS_IN] = (uint64_t)usage.ru_inblock;
    totals[BLOCKS_OUT] = (uint64_t)usage.ru_oublock;
    totals[PEAK_RSS] = profr_peak_bytes(state, &usage);
    return true;
}

static void close_thread(void *state)
{
    free(state);
}

const profr_counter_source profr_rusage_source = {
    PROFR_SOURCE_RUSAGE, COUNTERS, counters, open_thread, read_thread, close_thread,
};

void profr_rusage_reconcile(profr_value *values, uint64_t wall_ns)
{
    uint64_t cpu = values[CPU].amount = profr_min(values[CPU].amount, wall_ns);
    uint64_t split = profr_add(values[USER].amount, values[SYSTEM].amount);
    if (split > cpu) {
        double user_share = (double)values[USER].amount / (double)split;
        values[USER].amount = profr_min(cpu, profr_round((double)cpu * user_share));
        values[SYSTEM].amount = cpu - values[USER].amount;
    }
}

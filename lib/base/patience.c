#include "base/patience.h"

#include "base/saturate.h"

#include <errno.h>
#include <time.h>

enum { FIRST_PAUSE_NS = 50000, LONGEST_PAUSE_NS = 4000000 };

uint64_t profr_deadline_in(double seconds)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return profr_add((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec,
                     profr_round(seconds * 1e9));
}

void profr_sleep_until(uint64_t deadline)
{
    struct timespec until = {(time_t)(deadline / 1000000000), (long)(deadline % 1000000000)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
        continue;
}

bool profr_patience_wait(profr_patience *patience, uint64_t deadline)
{
    uint64_t now = profr_deadline_in(0);
    if (now >= deadline)
        return false;
    patience->pause_ns = profr_min(patience->pause_ns * 3 / 2 + FIRST_PAUSE_NS, LONGEST_PAUSE_NS);
    profr_sleep_until(now + patience->pause_ns);
    return true;
}

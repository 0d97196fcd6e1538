#include "source/system_clock.h"

#include "base/file.h"

#include <time.h>

uint64_t profr_monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

bool profr_kernel_trusts(const char *counter)
{
    char current[64];
    return profr_file_first_line("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                                 current, sizeof current) == 0 &&
           strcmp(current, counter) == 0;
}

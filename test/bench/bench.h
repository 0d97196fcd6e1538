/* What the benchmark programs share. Each prints its figures as one JSON object. */
#ifndef PROFR_BENCH_BENCH_H
#define PROFR_BENCH_BENCH_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* An 11-byte name for each number below 100,000. */
typedef char region_name[24];

static inline const char *name_region(region_name name, long number)
{
    snprintf(name, sizeof(region_name), "region%05d", (int)number);
    return name;
}

static inline double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

static inline void require(int condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(1);
    }
}

#endif

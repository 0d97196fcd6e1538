/* Work whose cost is known beforehand. */
#ifndef PROFR_TEST_KNOWN_WORK_H
#define PROFR_TEST_KNOWN_WORK_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition);                \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

static inline long long thread_cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* By CPU time, so that a loaded machine changes nothing. */
static inline void spin(long microseconds)
{
    long long end = thread_cpu_ns() + microseconds * 1000LL;
    while (thread_cpu_ns() < end)
        for (volatile int i = 0; i < 500; i++)
            continue;
}

static inline size_t bytes_in(long pages)
{
    return (size_t)pages * (size_t)sysconf(_SC_PAGESIZE);
}

static inline char *fresh_pages(long pages)
{
    char *memory =
        mmap(NULL, bytes_in(pages), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, bytes_in(pages), MADV_NOHUGEPAGE);
    return memory;
}

/* One fault a page. A sanitizer's checks would add faults in its shadow memory. */
__attribute__((no_sanitize("address", "thread"))) static inline void touch(char *memory, long pages)
{
    for (size_t at = 0, step = bytes_in(1); at < (size_t)pages * step; at += step)
        ((volatile char *)memory)[at] = 1;
}

#endif

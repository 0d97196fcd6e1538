/* Regions of several lengths, for the budget. The argument is the number of calls of "middling",
 * whose CPU seconds are printed. */
#include "counters/known_work.h"

#include <profreduce/prof.h>

enum { CALLS = 3000, FIRST_PAGES = 2000 };

static void long_calls(void)
{
    for (int i = 0; i < 10; i++) {
        char *memory = fresh_pages(100);
        PROF_SCOPE("long");
        touch(memory, 100);
        spin(20000);
    }
}

static void middling_calls(long calls)
{
    char *memory = fresh_pages(calls);
    long long before = thread_cpu_ns();
    for (long i = 0; i < calls; i++) {
        PROF_SCOPE("middling");
        touch(memory + bytes_in(i), 1);
        spin(60);
    }
    printf("%f\n", (double)(thread_cpu_ns() - before) / 1e9);
}

/* Only the first call faults. */
static void warming_calls(void)
{
    char *memory = fresh_pages(FIRST_PAGES);
    for (int i = 0; i < CALLS; i++) {
        PROF_SCOPE("warming");
        touch(memory, i == 0 ? FIRST_PAGES : 0);
        spin(60);
    }
}

static void empty_calls(void)
{
    /* On a fresh time slice, since one preemption would outweigh all of these calls. */
    usleep(2000);
    PROF_SCOPE("loop");
    for (int i = 0; i < 5000; i++) {
        PROF_START("empty");
        PROF_STOP("empty");
    }
}

int main(int argc, char **argv)
{
    PROF_INIT;
    long_calls();
    middling_calls(argc > 1 ? strtol(argv[1], NULL, 10) : CALLS);
    warming_calls();
    empty_calls();
    PROF_FINALIZE;
    return 0;
}

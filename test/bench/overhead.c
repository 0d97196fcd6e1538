/* What reading metrics adds to regions of one length.
 *
 *   overhead SECONDS ROUNDS METRICS...
 *
 * Each round makes a short run with each value of PROF_METRICS in turn, into directories 0, 1, ...
 * Neighbouring runs of one process share their addresses, the processor's speed and the machine's
 * load, so their ratio shows a difference that separate processes would bury.
 */
#include "bench.h"

#include <math.h>
#include <profreduce/prof.h>
#include <stdint.h>

/* Long enough to hold many of the readings that the budget spaces out. */
static const double SECONDS_IN_A_BATCH = 0.02;

/* Leaves out other processes' time, and takes in our system calls. */
static double cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

/* Each step waits for the last, so the work takes a fixed number of cycles. */
__attribute__((noinline)) static void work(long steps)
{
    static uint64_t state = 1;
    uint64_t value = state;
    while (steps--) {
        value *= value | 1;
        __asm__ volatile("" : "+r"(value));
    }
    state = value;
}

static long steps_that_take(double length)
{
    enum { STEPS = 1000000 };
    double best = INFINITY;
    for (int again = 0; again < 20; again++) {
        double start = cpu_seconds();
        work(STEPS);
        best = fmin(best, cpu_seconds() - start);
    }
    return lround(length / best * STEPS);
}

static double time_batch(long calls, long steps)
{
    double start = cpu_seconds();
    while (calls--) {
        PROF_START("work");
        work(steps);
        PROF_STOP("work");
    }
    return cpu_seconds() - start;
}

static double time_run(int number, const char *metrics, long calls, long steps)
{
    char directory[16];
    snprintf(directory, sizeof directory, "%d", number);
    setenv("PROF_OUTPUT", directory, 1);
    setenv("PROF_METRICS", metrics, 1);
    PROF_INIT;
    time_batch(calls / 10, steps); /* A path's first call is always read. */
    double taken = time_batch(calls, steps);
    PROF_FINALIZE;
    return taken;
}

int main(int argc, char **argv)
{
    require(argc > 3, "usage: overhead SECONDS ROUNDS METRICS...");
    double length = strtod(argv[1], NULL);
    long steps = steps_that_take(length), calls = lround(SECONDS_IN_A_BATCH / length);
    printf("{\"rounds\": [");
    for (long rounds = strtol(argv[2], NULL, 10); rounds > 0; rounds--) {
        for (int at = 3; at < argc; at++)
            printf("%c%g", at == 3 ? '[' : ',', time_run(at - 3, argv[at], calls, steps));
        printf(rounds > 1 ? "],\n" : "]");
    }
    printf("]}\n");
    return 0;
}

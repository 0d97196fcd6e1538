/* Ways of using start/stop pairs, and the loops that they are held against. */
#ifndef PROFR_BENCH_LOOPS_H
#define PROFR_BENCH_LOOPS_H

typedef struct {
    const char *name;
    void (*run)(long rounds);
    int pairs; /* in one round */
    int depth; /* regions to hold open around it */
} loop;

/* Also "empty", and "floor": two bare reads of the cycle counter. Exits if there is none. */
const loop *find_loop(const char *name);

/* Calls `body` on two threads at once, with 0 and 1. */
void run_on_two_threads(void (*body)(int thread));

#endif

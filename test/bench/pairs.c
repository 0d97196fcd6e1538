/* The cost of a start/stop pair.
 *
 *   pairs count LOOP THREADS PAIRS   runs that many pairs on each thread, inside counted()
 *   pairs time LOOP THREADS PAIRS    times batches of that many, in turn with the floor
 */
#include "loops.h"
#include "tool.h"

#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

static const double SECONDS_TO_TIME = 1.5;

static const loop *chosen;
static long threads, rounds;
static bool counting;
static double best_floor = INFINITY, best_pair = INFINITY;

/* Callgrind counts only while a thread is in here. */
__attribute__((noinline)) void counted(void)
{
    chosen->run(rounds);
    __asm__ volatile(""); /* not a tail call */
}

/* Spins, because waking a thread takes a good part of a batch. */
static void meet(void)
{
    static atomic_long arrivals;
    long everyone = (atomic_fetch_add(&arrivals, 1) / threads + 1) * threads;
    while (atomic_load(&arrivals) < everyone)
        sched_yield();
}

/* From the first thread's start to the last one's end, so that a batch is only fast when the
 * threads really ran at once. */
static double seconds_per_pair(const loop *timed)
{
    static double starts[2], ends[2];
    static atomic_long tickets;
    long pairs = rounds * chosen->pairs, slot = atomic_fetch_add(&tickets, 1) % threads;
    meet();
    starts[slot] = seconds();
    timed->run(pairs / timed->pairs);
    ends[slot] = seconds();
    meet();
    double span = fmax(ends[0], ends[threads - 1]) - fmin(starts[0], starts[threads - 1]);
    return span / (double)pairs;
}

/* The scheduler is slow to part two threads that start on one core. */
static void take_a_core(int thread)
{
    cpu_set_t allowed, mine;
    CPU_ZERO(&mine);
    require(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "cannot read the affinity");
    for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && seen++ == thread)
            CPU_SET(cpu, &mine);
    require(sched_setaffinity(0, sizeof mine, &mine) == 0, "two threads need two cores");
}

static void time_batches(int thread)
{
    static atomic_bool enough;
    const loop *floor = find_loop("floor");
    if (threads > 1)
        take_a_core(thread);
    double deadline = seconds() + SECONDS_TO_TIME;
    while (!atomic_load(&enough)) {
        double bare = seconds_per_pair(floor), pair = seconds_per_pair(chosen);
        if (thread == 0) {
            best_floor = fmin(best_floor, bare);
            best_pair = fmin(best_pair, pair);
            atomic_store(&enough, seconds() > deadline);
        }
        meet();
    }
}

static void on_each_thread(int thread)
{
    region_name name;
    for (int level = 1; level <= chosen->depth; level++)
        TOOL_START(name_region(name, level));
    chosen->run(2); /* A path's first visit is a cost of its own. */
    meet();
    if (counting)
        counted();
    else
        time_batches(thread);
    meet();
    for (int level = chosen->depth; level >= 1; level--)
        TOOL_STOP(name_region(name, level));
}

int main(int argc, char **argv)
{
    require(argc == 5, "usage: pairs count|time LOOP THREADS PAIRS");
    counting = strcmp(argv[1], "count") == 0;
    chosen = find_loop(argv[2]);
    threads = strcmp(argv[3], "2") == 0 ? 2 : 1;
    rounds = strtol(argv[4], NULL, 10) / chosen->pairs;
    require(rounds > 0, "too few pairs for that loop");
    TOOL_BEGIN;
    if (threads == 2)
        run_on_two_threads(on_each_thread);
    else
        on_each_thread(0);
    if (counting)
        printf("{\"pairs\": %ld, \"rounds\": %ld}\n", threads * rounds * chosen->pairs,
               threads * rounds);
    else
        printf("{\"floor\": %g, \"pair\": %g}\n", best_floor, best_pair);
    return 0;
}

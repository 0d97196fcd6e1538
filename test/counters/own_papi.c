/* A program that counts page faults with PAPI itself, and fails unless it gets the right number.
 * Usage: own_papi STEP..., so that a test can put the steps in any order. */
#include "counters/known_work.h"

#include <papi.h>
#include <profreduce/prof.h>
#include <pthread.h>
#include <string.h>

enum { PAGES = 2048, SLACK = 200 };

static _Thread_local int own_set = PAPI_NULL;

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

static void start_set(void)
{
    REQUIRE(PAPI_create_eventset(&own_set) == PAPI_OK);
    REQUIRE(PAPI_add_named_event(own_set, "perf::PAGE-FAULTS") == PAPI_OK);
    REQUIRE(PAPI_start(own_set) == PAPI_OK);
}

static void stop_set(void)
{
    REQUIRE(PAPI_stop(own_set, NULL) == PAPI_OK);
    REQUIRE(PAPI_cleanup_eventset(own_set) == PAPI_OK);
    REQUIRE(PAPI_destroy_eventset(&own_set) == PAPI_OK);
}

static void work(const char *region)
{
    char *memory = fresh_pages(PAGES);
    long long before = 0, after = PAGES;
    PROF_START(region);
    REQUIRE(own_set == PAPI_NULL || PAPI_read(own_set, &before) == PAPI_OK);
    touch(memory, PAGES);
    REQUIRE(own_set == PAPI_NULL || PAPI_read(own_set, &after) == PAPI_OK);
    PROF_STOP(region);
    REQUIRE(after - before >= PAGES && after - before < PAGES + SLACK);
}

static void *worker(void *unused)
{
    REQUIRE(PAPI_register_thread() == PAPI_OK);
    start_set();
    work("worker");
    stop_set();
    REQUIRE(PAPI_unregister_thread() == PAPI_OK);
    work("unregistered");
    return unused;
}

/* Prints PAPI's error, if there is one. */
static void try_event(const char *name)
{
    REQUIRE(PAPI_create_eventset(&own_set) == PAPI_OK);
    int status = PAPI_add_named_event(own_set, name);
    if (status != PAPI_OK || (status = PAPI_start(own_set)) != PAPI_OK)
        puts(PAPI_strerror(status));
}

static void take_step(const char *step)
{
    pthread_t thread;
    if (strcmp(step, "init") == 0)
        PROF_INIT;
    else if (strcmp(step, "finalize") == 0)
        PROF_FINALIZE;
    else if (strcmp(step, "library") == 0)
        REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
                PAPI_thread_init(thread_id) == PAPI_OK);
    else if (strcmp(step, "shutdown") == 0)
        PAPI_shutdown();
    else if (strcmp(step, "untouched") == 0)
        REQUIRE(PAPI_is_initialized() == PAPI_NOT_INITED);
    else if (strcmp(step, "start") == 0)
        start_set();
    else if (strcmp(step, "stop") == 0)
        stop_set();
#ifdef HIGH_LEVEL
    else if (strcmp(step, "begin") == 0)
        REQUIRE(PAPI_hl_region_begin("theirs") == PAPI_OK);
    else if (strcmp(step, "end") == 0)
        REQUIRE(PAPI_hl_region_end("theirs") == PAPI_OK);
#endif
    else if (strcmp(step, "thread") == 0)
        REQUIRE(pthread_create(&thread, NULL, worker, NULL) == 0 && !pthread_join(thread, NULL));
    else if (*step == '?')
        try_event(step + 1);
    else
        work(step);
}

int main(int argc, char **argv)
{
    for (int word = 1; word < argc; word++)
        take_step(argv[word]);
    return 0;
}

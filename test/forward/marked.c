/* Regions for other tools to receive. Usage: forwarded [spin | misuse | twice] */
#include "counters/known_work.h"

#include <profreduce/prof.h>
#include <string.h>

static void nested(void)
{
    char name[] = "inner";
    for (int i = 0; i < 2; i++) {
        PROF_SCOPE("outer");
        PROF_START(name);
        PROF_STOP("inner");
    }
}

static void spins(void)
{
    for (int i = 0; i < 4; i++) {
        PROF_START("hot");
        spin(25000);
        PROF_STOP("hot");
        PROF_START("cold");
        spin(50000);
        PROF_STOP("cold");
    }
}

static void misused(void)
{
    PROF_STOP("never started");
    PROF_START("outer");
    PROF_START("inner");
    PROF_STOP("outer");
    PROF_START("left open");
}

int main(int argc, char **argv)
{
    const char *scenario = argc > 1 ? argv[1] : "";
    for (int runs = strcmp(scenario, "twice") == 0 ? 2 : 1; runs > 0; runs--) {
        PROF_INIT;
        if (strcmp(scenario, "spin") == 0)
            spins();
        else if (strcmp(scenario, "misuse") == 0)
            misused();
        else
            nested();
        PROF_FINALIZE;
    }
    return 0;
}

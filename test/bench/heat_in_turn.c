/* Runs two builds of the heat example in turn, in one job.
 *
 *   mpirun heat_in_turn ROUNDS FIRST.so SECOND.so HEAT'S ARGUMENTS...
 *
 * Separate jobs differ by several percent on a shared machine, which would bury what is measured.
 * Each build is loaded apart, so that only the profiled one finds the MPI wrappers, and is compiled
 * to call the two functions below in place of MPI's own.
 */
#include "bench.h"

#include <dlfcn.h>
#include <unistd.h>

static void *builds[2];

static void *find(int build, const char *name)
{
    void *found = dlsym(builds[build], name);
    require(found != NULL, "a build lacks a function");
    return found;
}

int start_mpi_once(int *argc, char ***argv, int wanted, int *provided)
{
    static int calls;
    int (*start)(int *, char ***, int, int *);
    *(void **)&start = find(0, "MPI_Init_thread");
    return calls++ ? 0 : start(argc, argv, wanted, provided);
}

int keep_mpi(void)
{
    return 0;
}

int main(int argc, char **argv)
{
    require(argc > 3, "usage: heat_in_turn ROUNDS FIRST.so SECOND.so ARGUMENTS...");
    for (int build = 0; build < 2; build++) {
        builds[build] = dlopen(argv[2 + build], RTLD_NOW | RTLD_LOCAL);
        require(builds[build] != NULL, "cannot load a build");
    }
    /* The first build also comes last, so that each run of the second has one on either side. */
    for (long run = 0, rounds = strtol(argv[1], NULL, 10); run <= 2 * rounds; run++) {
        int (*heat)(int, char **);
        *(void **)&heat = find((int)(run % 2), "main");
        optind = 1;
        require(heat(argc - 3, argv + 3) == 0, "heat failed");
    }
    int (*finish)(void);
    *(void **)&finish = find(0, "MPI_Finalize");
    return finish();
}

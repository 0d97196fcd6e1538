/* The time to reduce a profile across ranks and print it, and the floor under that.
 *
 *   mpirun finalize REGIONS
 *
 * The ranks share a host, and so a clock: a time runs from the first to start to the last to end.
 */
#include <math.h>
#include <mpi.h>

#include "tool.h"

enum { FLOOR_REPEATS = 7 };

static int rank, ranks;
static long regions;

/* What would be left if all ranks had already agreed on the regions and their order. */
static void reduce_agreed_regions(void)
{
    double *mine = malloc(4 * regions * sizeof *mine);
    require(mine != NULL, "out of memory");
    double *least = mine + regions, *most = least + regions, *sum = most + regions;
    for (long at = 0; at < regions; at++)
        mine[at] = 1e-3 * (double)(rank + at);
    MPI_Reduce(mine, least, (int)regions, MPI_DOUBLE, MPI_MIN, 0, MPI_COMM_WORLD);
    MPI_Reduce(mine, most, (int)regions, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Reduce(mine, sum, (int)regions, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        FILE *table = fopen("floor.txt", "w");
        require(table != NULL, "cannot write floor.txt");
        for (long at = 0; at < regions; at++)
            fprintf(table, "region%05ld %10.6f %10.6f %10.6f\n", at, least[at], sum[at] / ranks,
                    most[at]);
        fclose(table);
    }
    free(mine);
}

static void summarise(void)
{
    TOOL_SUMMARISE;
}

static double time_on_all_ranks(void (*work)(void))
{
    MPI_Barrier(MPI_COMM_WORLD);
    double ends[2] = {-seconds()};
    work();
    ends[1] = seconds();
    MPI_Allreduce(MPI_IN_PLACE, ends, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return ends[1] + ends[0];
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    require(argc == 2, "usage: finalize REGIONS");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    regions = strtol(argv[1], NULL, 10);
    double best_floor = INFINITY;
    for (int again = 0; again < FLOOR_REPEATS; again++)
        best_floor = fmin(best_floor, time_on_all_ranks(reduce_agreed_regions));
    TOOL_BEGIN;
    visit_regions(regions);
    double summary = time_on_all_ranks(summarise);
    if (rank == 0)
        printf("{\"floor\": %g, \"summary\": %g}\n", best_floor, summary);
    MPI_Finalize();
    return 0;
}

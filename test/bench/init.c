/* The time that a process's first PROF_INIT takes on its slowest rank. */
#include "bench.h"

#include <mpi.h>
#include <profreduce/prof.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = seconds();
    PROF_INIT;
    double mine = seconds() - start, slowest;
    MPI_Reduce(&mine, &slowest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("{\"init\": %g}\n", slowest);
    PROF_FINALIZE;
    MPI_Finalize();
    return 0;
}

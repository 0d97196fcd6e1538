/* planted OVERLOADED ALONE UNEVEN: a job with three faults, at those ranks. They are sleeps, so
 * that a busy machine does not hide them. */
#include <mpi.h>
#include <omp.h>
#include <profreduce/prof.h>
#include <stdlib.h>
#include <unistd.h>

static void work(int milliseconds)
{
    usleep(1000 * (useconds_t)milliseconds);
}

int main(int argc, char **argv)
{
    int provided, rank, value = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    long overloaded = strtol(argv[1], NULL, 10), alone = strtol(argv[2], NULL, 10);
    long uneven = strtol(argv[3], NULL, 10);
    PROF_INIT;
    PROF_START("step");

    PROF_START("solve");
    work(rank == overloaded ? 1300 : 100);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    PROF_STOP("solve");

    if (rank == alone) {
        PROF_SCOPE("output");
        work(800);
    }
    MPI_Barrier(MPI_COMM_WORLD);

#pragma omp parallel num_threads(2)
    {
        PROF_SCOPE("push");
        work(rank == uneven && omp_get_thread_num() == 1 ? 900 : 200);
    }
    PROF_STOP("step");
    MPI_Barrier(MPI_COMM_WORLD);
    PROF_FINALIZE;
    MPI_Finalize();
    return 0;
}

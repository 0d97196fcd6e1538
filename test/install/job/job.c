/* The job that profreduce is for: rank 2 has more to do, and the others wait for it. */
#include <mpi.h>
#include <profreduce/prof.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PROF_INIT;
    for (int i = 0; i < 2; i++) {
        PROF_SCOPE("step");
        PROF_START("compute");
        usleep(rank == 2 ? 300000 : 1000);
        PROF_STOP("compute");
        MPI_Barrier(MPI_COMM_WORLD);
    }
    PROF_FINALIZE;
    MPI_Finalize();
    return 0;
}

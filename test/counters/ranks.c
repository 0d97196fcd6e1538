/* Each rank's OpenMP team faults in 1,024 pages a thread, and spins. */
#include "counters/known_work.h"

#include <mpi.h>
#include <profreduce/prof.h>

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    PROF_INIT;
    PROF_START("team");
#pragma omp parallel
    {
        char *memory = fresh_pages(1024);
        PROF_START("pages");
        touch(memory, 1024);
        PROF_STOP("pages");
        spin(20000);
    }
    PROF_STOP("team");
    PROF_FINALIZE;
    MPI_Finalize();
    return 0;
}

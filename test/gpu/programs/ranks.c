/* Rank r launches r + 1 kernels of 10 ms, if it has the doubles of CUDA loaded. */
#include "gpu/doubles/double.h"

#include <mpi.h>
#include <profreduce/prof.h>
#include <stddef.h>

#pragma weak double_use_device
#pragma weak double_call
#pragma weak double_record_work

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PROF_INIT;
    PROF_START("solve");
    for (int i = 0; double_use_device && i <= rank; i++) {
        double_use_device(rank % DOUBLE_DEVICES);
        double_record_work((double_record){KERNEL, double_call("cuLaunchKernel"), .start = 1,
                                           .end = 1 + 10 * MILLISECOND, .name = "_Z5relaxPd",
                                           .running = true});
    }
    PROF_STOP("solve");
    /* MPI_Finalize ends the run. */
    MPI_Finalize();
    return 0;
}

/* A job with ROCTX ranges. */
#include "roctx.h"

#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    uint64_t step = roctxRangeStartA("step");
    for (int i = 0; i < 2; i++) {
        printf("level %d\n", roctxRangePushA("halo"));
        MPI_Barrier(MPI_COMM_WORLD);
        printf("level %d\n", roctxRangePop());
    }
    roctxRangeStop(step);
    roctxRangePop();
    MPI_Finalize();
    return 0;
}

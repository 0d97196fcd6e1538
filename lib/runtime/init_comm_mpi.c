#include "runtime/lifecycle.h"

#include <profreduce/prof_mpi.h>

void profr_init_comm(MPI_Comm comm)
{
    profr_lifecycle_init(&comm);
}

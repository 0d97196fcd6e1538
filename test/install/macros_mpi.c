/* The macro of prof_mpi.h, as C and as C++. */
#include <profreduce/prof_mpi.h>

void start(int flag, MPI_Comm comm)
{
    if (flag)
        PROF_INIT_COMM(comm);
    else
        PROF_INIT_COMM(MPI_COMM_SELF);
}

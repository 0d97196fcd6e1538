/* The calls that start, steer and end a run. */
#include "bridge/pmpi/next.h"
#include "bridge/pmpi/parameters.h"
#include "record/mpi_calls.h"

static int steer(int (*next)(int, ...), int level)
{
    if (level == 0)
        profr_pause();
    else if (level == 1)
        profr_resume();
    return next(level);
}

PROFR_API int MPI_Pcontrol(int level, ...)
{
    FIND_NEXT(MPI_Pcontrol);
    return steer(next, level);
}

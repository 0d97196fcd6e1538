#include "reduce/transport.h"

profr_mpi_state profr_transport_state(void)
{
    return PROFR_MPI_ABSENT;
}

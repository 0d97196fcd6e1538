/* Messages between the ranks of a run, on a communicator of our own. Past joining, nothing here
 * blocks unless it says so. */
#ifndef PROFR_REDUCE_TRANSPORT_H
#define PROFR_REDUCE_TRANSPORT_H

#include <stdbool.h>

typedef enum { PROFR_MPI_ABSENT, PROFR_MPI_RUNNING, PROFR_MPI_FINISHED } profr_mpi_state;
profr_mpi_state profr_transport_state(void);

#endif

/* What the files that call MPI share. */
#ifndef PROFR_REDUCE_TRANSPORT_MPI_H
#define PROFR_REDUCE_TRANSPORT_MPI_H

#include "base/array.h"
#include "reduce/transport.h"

#include <mpi.h>

typedef struct {
    MPI_Request request;
    void *bytes;
} profr_pending_send;

struct profr_transport {
    MPI_Comm comm;
    int rank;
    PROFR_ARRAY(profr_pending_send) sends;
    struct profr_transport *next_abandoned;
};

static inline MPI_Comm profr_comm_at(const void *comm)
{
    return comm ? *(const MPI_Comm *)comm : MPI_COMM_WORLD;
}

/* Collective and blocking: whether `outcome` is true on every rank. */
bool profr_transport_all(profr_transport *transport, bool outcome);

#endif

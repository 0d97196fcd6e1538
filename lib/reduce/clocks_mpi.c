/* Each rank times round trips to its parent in a binomial tree, and then answers its children. */
#include "reduce/transport_mpi.h"

#include "base/clocks.h"

#include <stdlib.h>

/* The reduction's tags are all lower. */
enum { TAG = PROFR_HIGHEST_TAG, ROUND_TRIPS = 8 };

/* What to add to a rank's clock to get rank 0's. */
typedef struct {
    int64_t offset, error;
} correction;

typedef struct {
    int64_t now;
    correction to_reference;
} answer;

static int64_t now(void)
{
    return (int64_t)profr_monotonic_ns();
}

/* The parent read its clock within each trip, which bounds the offset from both sides. */
static bool ask(const profr_transport *transport, int parent, correction *own)
{
    int64_t lowest = INT64_MIN, highest = INT64_MAX;
    answer reply;
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        int64_t sent = now();
        if (PMPI_Sendrecv(NULL, 0, MPI_BYTE, parent, TAG, &reply, sizeof reply, MPI_BYTE, parent,
                          TAG, transport->comm, MPI_STATUS_IGNORE) != MPI_SUCCESS)
            return false;
        int64_t received = now();
        lowest = reply.now - received > lowest ? reply.now - received : lowest;
        highest = reply.now - sent < highest ? reply.now - sent : highest;
    }
    /* Ranks of one host share a clock, and must not be pulled apart by noise. */
    int64_t offset = lowest <= 0 && highest >= 0 ? 0 : lowest + (highest - lowest) / 2;
    int64_t below = llabs(offset - lowest), above = llabs(highest - offset);
    *own = (correction){reply.to_reference.offset + offset,
                        reply.to_reference.error + (below > above ? below : above)};
    return true;
}

static void serve(const profr_transport *transport, int child, correction own)
{
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        if (PMPI_Recv(NULL, 0, MPI_BYTE, child, TAG, transport->comm, MPI_STATUS_IGNORE) !=
            MPI_SUCCESS)
            return;
        answer reply = {now(), own};
        PMPI_Send(&reply, sizeof reply, MPI_BYTE, child, TAG, transport->comm);
    }
}

bool profr_transport_match_clocks(profr_transport *transport, profr_clock_match *match)
{
    int rank = transport->rank, ranks = 1;
    PMPI_Comm_size(transport->comm, &ranks);
    correction own = {0, 0};
    bool matched = rank == 0 || ask(transport, rank & (rank - 1), &own);
    int64_t moment = now();
    *match =
        (profr_clock_match){(uint64_t)moment, (uint64_t)(moment + own.offset), (uint64_t)own.error};
    /* The child with most below it comes first, so the steps are as few as the tree's levels. */
    for (int step = rank ? (rank & -rank) / 2 : 1 << 30; step > 0; step /= 2)
        if (step < ranks - rank)
            serve(transport, rank + step, own);
    /* Or early ranks would start their runs while late ones are still here. */
    return profr_transport_all(transport, matched);
}

#include "reduce/transport_mpi.h"

#include "base/patience.h"
#include "base/warnings.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The program may have loaded an MPI of the other family ahead of ours, as a Python's mpi4py can.
 * Our calls then reach that one, which would crash on our handles. */
static bool reaches_other_mpi(void)
{
#if defined(OPEN_MPI)
    static const char other[] = "MPICH";
#elif defined(MPICH)
    static const char other[] = "Open MPI";
#else
    static const char other[] = "";
#endif
    enum { UNKNOWN, OURS, OTHER, LONGEST_IN_ANY_MPI = 8192 };
    static _Atomic int known;
    if (known == UNKNOWN) {
        char *version = calloc(1, LONGEST_IN_ANY_MPI);
        int length;
        bool differs = *other && version &&
                       PMPI_Get_library_version(version, &length) == MPI_SUCCESS &&
                       strncmp(version, other, strlen(other)) == 0;
        known = differs ? OTHER : OURS;
        free(version);
    }
    /* Each time, since the start of a run clears the warnings. */
    if (known == OTHER)
        profr_warn("mpi_unavailable", "", NULL, 1,
                   "The program uses %s, and this profreduce was built for another MPI, so ranks "
                   "are not reduced in the job. Build profreduce with the program's MPI.",
                   other);
    return known == OTHER;
}

profr_mpi_state profr_transport_state(void)
{
    int started = 0, finished = 0;
    PMPI_Initialized(&started);
    PMPI_Finalized(&finished);
    if (started && !finished && reaches_other_mpi())
        return PROFR_MPI_FINISHED;
    return finished ? PROFR_MPI_FINISHED : started ? PROFR_MPI_RUNNING : PROFR_MPI_ABSENT;
}

static MPI_Comm comm_at(const void *comm)
{
    return comm ? *(const MPI_Comm *)comm : MPI_COMM_WORLD;
}

static uint32_t lowest_world_rank(MPI_Comm comm)
{
    MPI_Group own, world, in_world_order;
    int first = 0, lowest = 0;
    PMPI_Comm_group(comm, &own);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_intersection(world, own, &in_world_order);
    PMPI_Group_translate_ranks(in_world_order, 1, &first, world, &lowest);
    PMPI_Group_free(&in_world_order);
    PMPI_Group_free(&world);
    PMPI_Group_free(&own);
    return (uint32_t)lowest;
}

bool profr_transport_membership(const void *comm, profr_membership *membership)
{
    int is_inter = 0, rank = 0, ranks = 1, world_ranks = 1;
    if (comm_at(comm) == MPI_COMM_NULL ||
        PMPI_Comm_test_inter(comm_at(comm), &is_inter) != MPI_SUCCESS || is_inter)
        return false;
    PMPI_Comm_rank(comm_at(comm), &rank);
    PMPI_Comm_size(comm_at(comm), &ranks);
    PMPI_Comm_size(MPI_COMM_WORLD, &world_ranks);
    bool is_subgroup = ranks < world_ranks;
    *membership = (profr_membership){(uint32_t)rank, (uint32_t)ranks, is_subgroup,
                                     is_subgroup ? lowest_world_rank(comm_at(comm)) : 0};
    return true;
}

/* MPI may yet write to what was given up on, so it is kept for good. */
static void abandon(profr_transport *transport)
{
    static profr_transport *abandoned;
    transport->next_abandoned = abandoned;
    abandoned = transport;
}

static profr_transport *settle(profr_transport *transport)
{
    PMPI_Comm_set_errhandler(transport->comm, MPI_ERRORS_RETURN);
    PMPI_Comm_rank(transport->comm, &transport->rank);
    return transport;
}

profr_transport *profr_transport_join(const void *comm)
{
    MPI_Comm own;
    if (PMPI_Comm_dup(comm_at(comm), &own) != MPI_SUCCESS)
        return NULL;
    profr_transport *transport = calloc(1, sizeof *transport);
    if (!transport)
        return NULL;
    transport->comm = own;
    return settle(transport);
}

static bool finishes_by(MPI_Request *request, uint64_t deadline)
{
    profr_patience patience = {0};
    int done = 0;
    while (PMPI_Test(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done)
        if (!profr_patience_wait(&patience, deadline))
            break;
    return done;
}

/* MPI finishes the duplicate even for a rank that has given up on it and gone on. */
static bool all_are_still_here(MPI_Comm comm)
{
    static const double answer_time = 5;
    MPI_Request request;
    return PMPI_Ibarrier(comm, &request) == MPI_SUCCESS &&
           finishes_by(&request, profr_deadline_in(answer_time));
}

profr_transport *profr_transport_join_world_by(uint64_t deadline)
{
    MPI_Request request;
    profr_transport *transport = calloc(1, sizeof *transport);
    if (!transport)
        return NULL;
    if (PMPI_Comm_idup(MPI_COMM_WORLD, &transport->comm, &request) == MPI_SUCCESS &&
        finishes_by(&request, deadline) && all_are_still_here(transport->comm))
        return settle(transport);
    abandon(transport);
    return NULL;
}

void profr_transport_leave(profr_transport *transport, bool quiet)
{
    if (!profr_transport_sent(transport)) {
        /* A large send that is never received cannot be cancelled. */
        for (size_t i = 0; i < transport->sends.count; i++)
            PMPI_Request_free(&transport->sends.items[i].request);
        abandon(transport);
        return;
    }
    if (quiet)
        PMPI_Comm_free(&transport->comm);
    free(transport->sends.items);
    free(transport);
}

static void (*finalize_callback)(void);

static int on_self_freed(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    finalize_callback();
    return MPI_SUCCESS;
}

void profr_transport_at_finalize(void (*callback)(void))
{
    bool registered = finalize_callback != NULL;
    finalize_callback = callback;
    int key;
    if (!registered &&
        PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_self_freed, &key, NULL) == MPI_SUCCESS) {
        PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
        PMPI_Comm_free_keyval(&key);
    }
}

bool profr_transport_all(profr_transport *transport, bool outcome)
{
    int own = outcome, all = 0;
    return PMPI_Allreduce(&own, &all, 1, MPI_INT, MPI_MIN, transport->comm) == MPI_SUCCESS && all;
}

bool profr_transport_share(profr_transport *transport, profr_sink *bytes)
{
    int length = bytes->length <= INT_MAX ? (int)bytes->length : 0;
    if (PMPI_Bcast(&length, 1, MPI_INT, 0, transport->comm) != MPI_SUCCESS)
        return false;
    if (transport->rank != 0) {
        bytes->length = 0;
        if (profr_sink_make_room(bytes, (size_t)length))
            bytes->length = (size_t)length;
    }
    return profr_transport_all(transport, length > 0 && !bytes->error) &&
           PMPI_Bcast(bytes->bytes, length, MPI_BYTE, 0, transport->comm) == MPI_SUCCESS;
}

void profr_transport_send(profr_transport *transport, uint32_t rank, int tag, void *bytes,
                          size_t length)
{
    profr_pending_send send = {MPI_REQUEST_NULL, bytes};
    if (length <= INT_MAX && PROFR_RESERVE(transport->sends, transport->sends.count + 1) &&
        PMPI_Isend(bytes, (int)length, MPI_BYTE, (int)rank, tag, transport->comm, &send.request) ==
            MPI_SUCCESS)
        transport->sends.items[transport->sends.count++] = send;
    else
        free(bytes);
}

bool profr_transport_sent(profr_transport *transport)
{
    size_t pending = 0;
    for (size_t i = 0; i < transport->sends.count; i++) {
        profr_pending_send *send = &transport->sends.items[i];
        int done = 0;
        if (PMPI_Test(&send->request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done)
            free(send->bytes);
        else
            transport->sends.items[pending++] = *send;
    }
    transport->sends.count = pending;
    return pending == 0;
}

void *profr_transport_receive(profr_transport *transport, int tag, uint64_t deadline,
                              size_t *length)
{
    int arrived = 0, count = 0;
    MPI_Status status;
    MPI_Request request;
    /* A probe that finds nothing may be the call that brings a message in. */
    for (int attempt = 0; attempt < 2 && !arrived; attempt++)
        if (PMPI_Iprobe(MPI_ANY_SOURCE, tag, transport->comm, &arrived, &status) != MPI_SUCCESS)
            return NULL;
    if (!arrived || PMPI_Get_count(&status, MPI_BYTE, &count) != MPI_SUCCESS)
        return NULL;
    void *bytes = malloc((size_t)count);
    if (!bytes || PMPI_Irecv(bytes, count, MPI_BYTE, status.MPI_SOURCE, tag, transport->comm,
                             &request) != MPI_SUCCESS) {
        free(bytes);
        return NULL;
    }
    if (!finishes_by(&request, deadline)) {
        /* The buffer stays, since MPI may yet fill it. */
        PMPI_Request_free(&request);
        return NULL; /* NOLINT(clang-analyzer-unix.Malloc) */
    }
    *length = (size_t)count;
    return bytes;
}

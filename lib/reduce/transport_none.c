/* For a build without MPI, and for the command. MPI never runs, so nothing else is ever reached. */
#include "reduce/transport.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

profr_mpi_state profr_transport_state(void)
{
    return PROFR_MPI_ABSENT;
}

bool profr_transport_allows_thread(void)
{
    return true;
}

void profr_transport_make_progress(void)
{
}

bool profr_transport_membership(const void *comm, profr_membership *membership)
{
    return false;
}

profr_transport *profr_transport_join(const void *comm)
{
    return NULL;
}

void profr_transport_leave(profr_transport *transport, bool quiet)
{
}

void profr_transport_at_finalize(void (*callback)(void))
{
}

bool profr_transport_share(profr_transport *transport, profr_sink *bytes)
{
    return false;
}

bool profr_transport_match_clocks(profr_transport *transport, profr_clock_match *match)
{
    return false;
}

void profr_transport_send(profr_transport *transport, uint32_t rank, int tag, void *bytes,
                          size_t length)
{
}

bool profr_transport_sent(profr_transport *transport)
{
    return true;
}

void *profr_transport_receive(profr_transport *transport, int tag, uint64_t deadline,
                              size_t *length)
{
    return NULL;
}

bool profr_transport_write_file(profr_transport *transport, const char *path,
                                const profr_sink *part, profr_error *error)
{
    return profr_fail(error, "this build has no MPI");
}

/* Messages between the ranks of a run, on a communicator of our own and through PMPI calls, so
 * that neither the program nor another tool sees them. Deadlines are in profr_monotonic_ns. */
#ifndef PROFR_REDUCE_TRANSPORT_H
#define PROFR_REDUCE_TRANSPORT_H

#include "base/message.h"
#include "base/sink.h"
#include "profile/trace.h"

enum { PROFR_HIGHEST_TAG = 32767 }; /* that every MPI has */

typedef enum { PROFR_MPI_ABSENT, PROFR_MPI_RUNNING, PROFR_MPI_FINISHED } profr_mpi_state;

/* Any thread may ask. */
profr_mpi_state profr_transport_state(void);

typedef struct {
    uint32_t rank, ranks;
    bool is_subgroup; /* smaller than the world */
    uint32_t lowest_world_rank;
} profr_membership;

typedef struct profr_transport profr_transport;

/* The rest needs MPI running. `comm` points to an MPI_Comm, or is NULL for the world. */

/* Whether the program's thread level lets this thread call MPI. Any thread may ask. */
bool profr_transport_allows_thread(void);

/* Local for the world, and else collective and blocking. False if this process is not in
 * `comm`, or, with a message, if that is an intercommunicator. */
bool profr_transport_membership(const void *comm, profr_membership *membership);

/* Local. Lets the program's messages move on while we wait for something else. */
void profr_transport_make_progress(void);

/* Collective and blocking. It takes its turn among the program's collectives and cannot be called
 * off, so every rank must be known to make it. NULL if MPI has no communicator to spare. */
profr_transport *profr_transport_join(const void *comm);

/* Frees the communicator only if `quiet`: a message still in flight could otherwise reach a later
 * one of the program's that takes over its context. */
void profr_transport_leave(profr_transport *transport, bool quiet);

/* Has `callback` run as MPI_Finalize starts, while MPI still works. */
void profr_transport_at_finalize(void (*callback)(void));

/* Collective and blocking: gives every rank what rank 0's memory sink holds. */
bool profr_transport_share(profr_transport *transport, profr_sink *bytes);

/* Collective and blocking: measures this rank's monotonic clock against rank 0's. */
bool profr_transport_match_clocks(profr_transport *transport, profr_clock_match *match);

/* Starts to send a malloc'ed message, which it then owns. */
void profr_transport_send(profr_transport *transport, uint32_t rank, int tag, void *bytes,
                          size_t length);

/* Whether every send has finished. */
bool profr_transport_sent(profr_transport *transport);

/* A message that has begun to arrive from any rank, for the caller to free. NULL if there is none,
 * or if the rest of it misses the deadline. */
void *profr_transport_receive(profr_transport *transport, int tag, uint64_t deadline,
                              size_t *length);

/* Collective and blocking: writes each rank's memory sink into one file, in rank order, by MPI-IO.
 * The file appears by rename. All ranks get the same answer. */
bool profr_transport_write_file(profr_transport *transport, const char *path,
                                const profr_sink *part, profr_error *error);

#endif

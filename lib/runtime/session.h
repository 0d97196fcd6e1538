/* One run on one rank, from PROF_INIT to PROF_FINALIZE. Never freed, since the recording keeps
 * pointers into it and a signal handler may be reading it. */
#ifndef PROFR_RUNTIME_SESSION_H
#define PROFR_RUNTIME_SESSION_H

#include "profile/facts.h"
#include "reduce/transport.h"
#include "runtime/settings.h"
#include "source/clock.h"

/* What tracing.c keeps. */
typedef struct {
    profr_instant start, end; /* the start is zeros if this rank is not traced */
    uint64_t start_unix_ns;
    const char *_Atomic status; /* NULL until there is an end */
    profr_clock_match matches[PROFR_MOST_MATCHES];
    _Atomic unsigned match_count;
} profr_session_trace;

typedef struct {
    profr_settings settings;
    profr_run run;
    profr_facts facts; /* those known from the start */
    uint64_t cpu_at_start_ns;

    const char *directory;       /* absolute, since the program may change its own */
    const char *shown_directory; /* as the user would name it */
    const char *rank_path, *trace_path;
    int directory_claim; /* a descriptor, or -1 */
    int told_error;      /* an errno that the user has had a message about */

    profr_transport *transport; /* NULL until the ranks have met */
    bool meeting_failed;
    bool messages_astray; /* some reduction did not bring all ranks together */
    unsigned reports;
    profr_session_trace trace;
    profr_arena arena;
} profr_session;

/* Reads the settings, and agrees on them and on the run's name with the other ranks of `comm` (see
 * transport.h). NULL if there is to be no run. */
profr_session *profr_session_open(const void *comm);

/* For a run that began before MPI_Init and finds MPI running. The first is local, and takes MPI's
 * word for the rank. The second is collective, waits no longer than the timeout, and takes rank 0's
 * name for the run. */
void profr_session_take_mpi_rank(profr_session *session);
void profr_session_meet(profr_session *session);

/* Both at once, just after MPI_Init. Collective and blocking, and other ranks may be in
 * profr_session_open instead. */
void profr_session_join(profr_session *session);

void profr_session_close(profr_session *session);

#endif

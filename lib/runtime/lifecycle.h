/* The start and end of a run, other than by the public calls. */
#ifndef PROFR_RUNTIME_LIFECYCLE_H
#define PROFR_RUNTIME_LIFECYCLE_H

#include <profreduce/prof.h>

/* Set by `profreduce run`, for the program and whatever that starts. */
#define PROFR_AUTOSTART "PROFREDUCE_RUN"

/* `comm` points to an MPI_Comm, or is NULL for the world. */
void profr_lifecycle_init(const void *comm);

/* The rest are exported for the bridges alone. */

typedef enum {
    PROFR_WITHOUT_MPI,     /* the program has done something else that is worth a run */
    PROFR_BEFORE_MPI_INIT, /* these two come as a pair */
    PROFR_AFTER_MPI_INIT
} profr_moment;

/* Under `profreduce run`, and at most once in a process, starts a run or takes over the one under
 * way. It lasts until MPI_Finalize or the process's exit, and the program's own pairs nest in it.
 * Collective only after MPI_Init, and only if every rank is under the command. If some are not, the
 * run gives way to any pair of the program's, which those ranks take part in. */
PROFR_API void profr_lifecycle_autostart(profr_moment moment);

/* Saves this rank as it calls MPI_Abort. Async-signal-safe. */
PROFR_API void profr_lifecycle_abort(void);

#endif

/* The start and end of a run, other than by the public calls. */
#ifndef PROFR_RUNTIME_LIFECYCLE_H
#define PROFR_RUNTIME_LIFECYCLE_H

#include <profreduce/prof.h>

/* Set by `profreduce run`, for the program and whatever that starts. */
#define PROFR_AUTOSTART "PROFREDUCE_RUN"

/* `comm` points to an MPI_Comm, or is NULL for the world. */
void profr_lifecycle_init(const void *comm);

/* Like profr_lifecycle_autostart, but never collective: it does nothing once MPI has started. */
void profr_lifecycle_autostart_alone(void);

/* The rest are exported for the bridges alone. */

/* Under `profreduce run`, and at most once in a process, starts a run or takes over the one under
 * way. It lasts until MPI_Finalize or the process's exit, and the program's own pairs nest in it.
 * Local before MPI starts. The first call with MPI running is collective over the world. */
PROFR_API void profr_lifecycle_autostart(void);

/* Saves this rank as it calls MPI_Abort. Async-signal-safe. */
PROFR_API void profr_lifecycle_abort(void);

#endif

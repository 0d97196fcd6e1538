/* The part of profreduce that needs mpi.h. */
#ifndef PROFREDUCE_PROF_MPI_H
#define PROFREDUCE_PROF_MPI_H

#include <mpi.h>
#include <profreduce/prof.h>

/* PROF_INIT, but collective over `comm`; other ranks need not call anything. Ranks are numbered
 * within `comm`. A group smaller than the world writes to group-N/ in the run's directory, where N
 * is its lowest world rank. PROF_FINALIZE ends the run. */
#ifdef PROF_DISABLE
#define PROF_INIT_COMM(comm) PROFR_MENTION_(comm)
#else
#define PROF_INIT_COMM(comm) profr_init_comm(comm)

#ifdef __cplusplus
extern "C" {
#endif
PROFR_API void profr_init_comm(MPI_Comm comm);
#ifdef __cplusplus
}
#endif

#endif
#endif

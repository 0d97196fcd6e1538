/* Makes the functions that time a call. */
#ifndef PROFR_BRIDGE_PMPI_TIMING_H
#define PROFR_BRIDGE_PMPI_TIMING_H

#include "bridge/pmpi/bytes.h"
#include "bridge/pmpi/next.h"
#include "bridge/pmpi/requests.h"
#include "record/mpi_shortcut.h"

/* Defines time_NAME(next, ...), whose region is MPI_LABEL. `bytes` is worked out only if the call
 * succeeds. */
#define TIMED(name, label, bytes, ...)                                                             \
    static profr_site site_of_##name = PROFR_MPI_SITE;                                             \
    __attribute__((noinline, cold)) static int detour_##name(DECLARE(__VA_ARGS__),                 \
                                                             __typeof__(&MPI_##name) next)         \
    {                                                                                              \
        if (profr_mpi_busy)                                                                        \
            return next(__VA_ARGS__);                                                              \
        profr_mpi_call call = profr_mpi_enter(&site_of_##name, "MPI_" #label);                     \
        int result = next(__VA_ARGS__);                                                            \
        profr_mpi_leave(call, result == MPI_SUCCESS ? (bytes) : 0);                                \
        return result;                                                                             \
    }                                                                                              \
    INLINE int time_##name(__typeof__(&MPI_##name) next, DECLARE(__VA_ARGS__))                     \
    {                                                                                              \
        profr_place *place = profr_mpi_shortcut_enter(&site_of_##name);                            \
        if (!place)                                                                                \
            return detour_##name(__VA_ARGS__, next);                                               \
        int result = next(__VA_ARGS__);                                                            \
        profr_mpi_shortcut_leave(place, result == MPI_SUCCESS ? (bytes) : 0);                      \
        return result;                                                                             \
    }

#define WRAP(name, label, bytes, ...)                                                              \
    TIMED(name, label, bytes, __VA_ARGS__)                                                         \
    BOTH_NAMES(name, time_##name, __VA_ARGS__)

#define WRAP_PERSISTENT(name, label, bytes, ...)                                                   \
    WRAP(name, label, profr_pmpi_sends_at_start(*request, bytes), __VA_ARGS__)

#endif

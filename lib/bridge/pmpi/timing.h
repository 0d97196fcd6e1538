/* Makes the function that times a call. */
#ifndef PROFR_BRIDGE_PMPI_TIMING_H
#define PROFR_BRIDGE_PMPI_TIMING_H

#include "bridge/pmpi/bytes.h"
#include "record/mpi_shortcut.h"

/* Defines time_NAME(next, ...). `bytes` is worked out only if the call succeeds. */
#define TIMED(name, bytes, ...)                                                                    \
    static profr_site site_of_##name = PROFR_MPI_SITE;                                             \
    __attribute__((noinline, cold)) static int detour_##name(DECLARE(__VA_ARGS__),                 \
                                                             __typeof__(&MPI_##name) next)         \
    {                                                                                              \
        if (profr_mpi_busy)                                                                        \
            return next(__VA_ARGS__);                                                              \
        profr_mpi_call call = profr_mpi_enter(&site_of_##name, "MPI_" #name);                      \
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

#endif

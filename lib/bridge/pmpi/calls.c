/* Makes the wrappers of calls.def. */
#include "bridge/pmpi/bytes.h"
#include "bridge/pmpi/next.h"
#include "bridge/pmpi/requests.h"
#include "record/mpi_calls.h"

#define TIMED(name, bytes, ...)                                                                    \
    INLINE int time_##name(__typeof__(&MPI_##name) next, DECLARE(__VA_ARGS__))                     \
    {                                                                                              \
        static profr_site site = PROFR_MPI_SITE;                                                   \
        if (__builtin_expect(profr_mpi_busy, 0))                                                   \
            return next(__VA_ARGS__);                                                              \
        profr_mpi_call call = profr_mpi_enter(&site, "MPI_" #name);                                \
        int result = next(__VA_ARGS__);                                                            \
        profr_mpi_leave(call, result == MPI_SUCCESS ? (bytes) : 0);                                \
        return result;                                                                             \
    }

#define CALL(name, bytes, ...)                                                                     \
    TIMED(name, bytes, __VA_ARGS__)                                                                \
    BOTH_NAMES(name, time_##name, __VA_ARGS__)

#define COLLECTIVE(name, nonblocking_name, bytes, ...)                                             \
    CALL(name, bytes, __VA_ARGS__)                                                                 \
    CALL(nonblocking_name, bytes, __VA_ARGS__, request)

#define PERSISTENT(name, bytes, ...)                                                               \
    CALL(name, profr_pmpi_sends_at_start(*request, bytes), __VA_ARGS__)

/* Within another call too: an attribute's callback may free a handle. */
#define FORGETS(name, serve, handles, pointer)                                                     \
    INLINE int forget_##name(__typeof__(&MPI_##name) next, DECLARE(pointer))                       \
    {                                                                                              \
        if (pointer)                                                                               \
            profr_pmpi_forget(&(handles), (uintptr_t)(pointer)[0]);                                \
        return serve;                                                                              \
    }                                                                                              \
    BOTH_NAMES(name, forget_##name, pointer)

#define FREES(name, handles, pointer)                                                              \
    TIMED(name, 0, pointer)                                                                        \
    FORGETS(name, time_##name(next, pointer), handles, pointer)

#include "bridge/pmpi/calls.def"

/* These wait for nobody, and are not timed. */
FORGETS(Type_free, next(old_type), profr_pmpi_types, old_type)
FORGETS(Request_free, next(request), profr_pmpi_requests, request)

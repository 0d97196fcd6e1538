/* Where a wrapper passes its call on: to another tool if one follows, and else to MPI.
 *
 * Each call is wrapped under both its names, MPI_X and PMPI_X. The second catches Fortran's
 * bindings, which call nothing else, and a tool that was loaded ahead of this library. */
#ifndef PROFR_BRIDGE_PMPI_NEXT_H
#define PROFR_BRIDGE_PMPI_NEXT_H

#include "record/shared.h"

typedef void (*profr_pmpi_function)(void);

/* The next definition of `symbol`, or NULL. The second also keeps it in `slot`. */
profr_pmpi_function profr_pmpi_look_up(const char *symbol);
profr_pmpi_function profr_pmpi_find_next(profr_pmpi_function _Atomic *slot, const char *symbol);

/* Declares `next`, of the same type as `symbol`. */
#define FIND_NEXT(symbol)                                                                          \
    static profr_pmpi_function _Atomic slot;                                                       \
    profr_pmpi_function found = PROFR_ACQUIRE(slot);                                               \
    if (__builtin_expect(!found, 0))                                                               \
        found = profr_pmpi_find_next(&slot, #symbol);                                              \
    __typeof__(&(symbol)) next = (__typeof__(&(symbol)))found

/* Defines both names of a call as `serve(next, ...)`. */
#define BOTH_NAMES(name, serve, ...)                                                               \
    ONE_NAME(MPI_##name, serve, __VA_ARGS__)                                                       \
    ONE_NAME(PMPI_##name, serve, __VA_ARGS__)

#define ONE_NAME(symbol, serve, ...)                                                               \
    PROFR_API int symbol(DECLARE(__VA_ARGS__))                                                     \
    {                                                                                              \
        FIND_NEXT(symbol);                                                                         \
        return serve(next, __VA_ARGS__);                                                           \
    }

#endif

/* The hot path of region.c for an MPI call, inlined into its wrapper. With no call ahead of MPI's
 * own, the wrapper's arguments stay in their registers. Run ci/bench mpi after any change. */
#ifndef PROFR_RECORD_MPI_SHORTCUT_H
#define PROFR_RECORD_MPI_SHORTCUT_H

#include "record/mpi_calls.h"
#include "record/region.h"
#include "source/cycle_counter.h"

/* 1 while a region needs nothing but the cycle counter. */
extern _Atomic uint8_t profr_mpi_shortcut_open __attribute__((visibility("default")));

/* Async-signal-safe. */
void profr_mpi_shortcut_allow(bool allowed);

#define SHORTCUT static inline __attribute__((always_inline))
#define SELDOM(condition) __builtin_expect(!!(condition), 0)

/* The call's place, now open, or NULL if the call must go through profr_mpi_enter. A call within a
 * call finds no place, so this need not set profr_mpi_busy. */
SHORTCUT profr_place *profr_mpi_shortcut_enter(const profr_name *name)
{
    /* Open and not busy, in one comparison. */
    if (SELDOM(PROFR_ACQUIRE(profr_mpi_shortcut_open) <= profr_mpi_busy))
        return NULL;
    profr_thread *self = PROFR_GET(profr_self);
    profr_place *parent = PROFR_GET(self->current);
    /* A worker with nothing open may have to follow the thread that forked it. */
    if (SELDOM(self->role == PROFR_ROLE_WORKER) && parent == self->anchor)
        return NULL;
    profr_place *place = profr_tree_child(&self->tree, parent, name, name->hash);
    if (SELDOM(!place))
        return NULL;
    if (SELDOM(--place->countdown < 0)) {
        place->countdown++;
        return NULL;
    }
    profr_place_open(self, place, profr_cycle_counter());
    return place;
}

SHORTCUT void profr_mpi_shortcut_leave(profr_place *place, uint64_t bytes_sent)
{
    uint64_t duration = profr_place_time_call(place, profr_cycle_counter());
    profr_thread *self = PROFR_GET(profr_self);
    profr_extras *extras = PROFR_GET(place->extras);
    bool may_send = !__builtin_constant_p(bytes_sent) || bytes_sent;
    if (SELDOM(PROFR_GET(self->current) != place) || SELDOM(duration >= place->alarm) ||
        SELDOM(may_send && !extras)) {
        profr_mpi_leave((profr_mpi_call){(uintptr_t)place->name, 0}, bytes_sent);
        return;
    }
    if (may_send)
        profr_shared_add(&extras->mpi_bytes, bytes_sent);
    profr_place_close(self, place, duration);
}

#endif

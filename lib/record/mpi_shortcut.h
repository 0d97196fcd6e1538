/* The hot path of region.c for an MPI call, inlined into its wrapper. With no call ahead of MPI's
 * own, the wrapper's arguments stay in their registers. Run ci/bench mpi after any change. */
#ifndef PROFR_RECORD_MPI_SHORTCUT_H
#define PROFR_RECORD_MPI_SHORTCUT_H

#include "record/mpi_calls.h"
#include "record/region.h"
#include "source/cycle_counter.h"

/* True while a region needs nothing but the cycle counter. */
extern _Atomic bool profr_mpi_shortcut_open __attribute__((visibility("default")));

/* Async-signal-safe. */
void profr_mpi_shortcut_allow(bool allowed);

/* The wrappers say which release they are from. Those of another may not agree on what a tree
 * looks like, and never get the shortcut. */
PROFR_API void profr_mpi_shortcut_ask(const char *release);

/* The call's place, now open, or NULL if the call must go through profr_mpi_enter. */
static inline __attribute__((always_inline)) profr_place *
profr_mpi_shortcut_enter(const profr_site *site)
{
    const profr_name *name = profr_site_name(site);
    if (__builtin_expect(profr_mpi_busy || !PROFR_ACQUIRE(profr_mpi_shortcut_open) || !name, 0))
        return NULL;
    profr_thread *self = PROFR_GET(profr_self);
    profr_place *parent = PROFR_GET(self->current);
    profr_place *place = profr_tree_child(&self->tree, parent, name);
    bool may_have_to_follow = self->role == PROFR_ROLE_WORKER && parent == self->anchor;
    if (__builtin_expect(!place || place->countdown <= 0 || may_have_to_follow, 0))
        return NULL;
    place->countdown--;
    profr_mpi_busy = true;
    profr_place_open(self, place, profr_cycle_counter());
    return place;
}

static inline __attribute__((always_inline)) void profr_mpi_shortcut_leave(profr_place *place,
                                                                           uint64_t bytes_sent)
{
    uint64_t now = profr_cycle_counter(), duration = now - PROFR_OWN(place->start);
    profr_thread *self = PROFR_GET(profr_self);
    profr_extras *extras = PROFR_GET(place->extras);
    if (__builtin_expect(PROFR_GET(self->current) != place || duration >= place->alarm ||
                             (bytes_sent && !extras),
                         0)) {
        profr_mpi_leave((profr_mpi_call){(uintptr_t)place->name, 0}, bytes_sent);
        return;
    }
    if (bytes_sent)
        PROFR_ADD(extras->mpi_bytes, bytes_sent);
    profr_place_close(self, place, now, duration);
    profr_mpi_busy = false;
}

#endif

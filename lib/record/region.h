/* Starting and stopping regions. The public functions jump through a table, so that a run's clock,
 * OpenMP, pausing and forwarding are each decided once, and not in every call. */
#ifndef PROFR_RECORD_REGION_H
#define PROFR_RECORD_REGION_H

#include "record/recording.h"

/* A profr_scope is 0 for a region that needs no stop, or else its profr_name's address, or else,
 * where it may have no such name, its odd hash. */
typedef struct {
    profr_scope (*start)(profr_site *site, const char *name);
    profr_scope (*start_literal)(profr_site *site, const char *name);
    void (*stop)(profr_site *site, const char *name);
    void (*stop_literal)(profr_site *site, const char *name);
    void (*stop_scope)(profr_scope scope);
} profr_marking;

/* The hot path for this process's clock and OpenMP runtime. */
const profr_marking *profr_marking_tuned(void);

/* NULL makes the public functions do nothing. Async-signal-safe. */
void profr_marking_use(const profr_marking *marking);

static inline const profr_name *profr_site_name(const profr_site *site)
{
    return __atomic_load_n(&site->resolved, __ATOMIC_ACQUIRE);
}

/* A snapshot that finds a place current must find its start, and never its call already added. */
static inline void profr_place_open(profr_thread *thread, profr_place *place, uint64_t now)
{
    PROFR_SET(place->start, now);
    PROFR_RELEASE(thread->current, place);
}

/* Notes when a stop came, and gives the call's length: a huge one if the clock went back. */
static inline uint64_t profr_place_time_call(profr_place *place, uint64_t now)
{
    place->last_end = now;
    return now - PROFR_OWN(place->start);
}

static inline void profr_place_close(profr_thread *thread, profr_place *place, uint64_t duration)
{
    PROFR_RELEASE(thread->current, place->parent);
    profr_shared_add(&place->total, duration);
    profr_shared_add(&place->calls, 1);
    place->last = duration;
    if (__builtin_expect(duration < PROFR_OWN(place->shortest), 0))
        PROFR_SET(place->shortest, duration);
}

#endif

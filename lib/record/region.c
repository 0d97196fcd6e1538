/* The hot path. After a path's first visit it takes no lock, allocates nothing and makes no system
 * call; everything rare is a jump to the detour. Run ci/bench after any change. */
#include "record/region.h"

#include "record/context.h"
#include "record/detour.h"
#include "source/clock.h"

#define INLINE static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

/* Constant in each variant, so the tests on them vanish. */
enum { CYCLES = 1, OPENMP = 2 };

INLINE uint64_t ticks(unsigned variant)
{
    return variant & CYCLES ? profr_cycle_counter() : profr_monotonic_ns();
}

INLINE bool must_follow(const profr_thread *self, unsigned variant)
{
    return variant & OPENMP && self->role == PROFR_ROLE_WORKER && profr_context_is_stale(self);
}

INLINE profr_scope enter(profr_thread *self, profr_place *place, unsigned variant)
{
    if (RARELY(--place->countdown < 0))
        return profr_detour_enter(self, place);
    profr_place_open(self, place, ticks(variant));
    if (variant & OPENMP && !RARELY(self->role != PROFR_ROLE_FORKER))
        profr_context_entered(place);
    return (uintptr_t)place->name;
}

INLINE void leave(const profr_site *site, profr_thread *self, profr_place *place, unsigned variant)
{
    uint64_t duration = profr_place_time_call(place, ticks(variant));
    if (RARELY(duration >= place->alarm)) {
        profr_detour_leave(site, place);
        return;
    }
    if (variant & OPENMP)
        profr_context_left(place);
    profr_place_close(self, place, duration);
}

INLINE profr_scope start_literal(profr_site *site, const char *text, unsigned variant)
{
    profr_thread *self = PROFR_GET(profr_self);
    const profr_name *name = profr_site_name(site);
    if (RARELY(must_follow(self, variant)))
        return profr_detour_start_literal(site, text);
    /* With the site's copy of the hash, an unresolved site needs no test: it finds nothing. */
    profr_place *place = profr_tree_child(&self->tree, PROFR_GET(self->current), name,
                                          __atomic_load_n(&site->hash, __ATOMIC_RELAXED));
    if (RARELY(!place))
        return name && PROFR_GET(name->skipped) ? 0 : profr_detour_start_literal(site, text);
    return enter(self, place, variant);
}

INLINE profr_scope start(profr_site *site, const char *text, unsigned variant)
{
    if (RARELY(!text))
        return profr_detour_start(site, text);
    profr_spelling spelling = profr_spell(text);
    profr_thread *self = PROFR_GET(profr_self);
    profr_place *place = profr_tree_child_spelt(&self->tree, PROFR_GET(self->current), spelling);
    if (RARELY(!place || must_follow(self, variant)))
        return profr_detour_start(site, text);
    return enter(self, place, variant);
}

INLINE void stop_literal(profr_site *site, const char *text, unsigned variant)
{
    profr_thread *self = PROFR_GET(profr_self);
    profr_place *place = PROFR_GET(self->current);
    const profr_name *name = profr_site_name(site);
    if (!RARELY(place->name != name))
        leave(site, self, place, variant);
    else if (!name || !PROFR_GET(name->skipped))
        profr_detour_stop_literal(site, text);
}

INLINE void stop(profr_site *site, const char *text, unsigned variant)
{
    size_t length = RARELY(!text) ? 0 : strlen(text);
    profr_thread *self = PROFR_GET(profr_self);
    profr_place *place = PROFR_GET(self->current);
    if (RARELY(length == 0 || !profr_name_is(place->name, text, length)))
        profr_detour_stop(site, text);
    else
        leave(site, self, place, variant);
}

INLINE void stop_scope(profr_scope scope, unsigned variant)
{
    profr_thread *self = PROFR_GET(profr_self);
    profr_place *place = PROFR_GET(self->current);
    if (!RARELY((uintptr_t)place->name != scope))
        leave(NULL, self, place, variant);
    else if (scope)
        profr_detour_stop_scope(scope);
}

#define DEFINE_VARIANT(label, variant)                                                             \
    static profr_scope start_##label(profr_site *site, const char *text)                           \
    {                                                                                              \
        return start(site, text, variant);                                                         \
    }                                                                                              \
    static profr_scope start_literal_##label(profr_site *site, const char *text)                   \
    {                                                                                              \
        return start_literal(site, text, variant);                                                 \
    }                                                                                              \
    static void stop_##label(profr_site *site, const char *text)                                   \
    {                                                                                              \
        stop(site, text, variant);                                                                 \
    }                                                                                              \
    static void stop_literal_##label(profr_site *site, const char *text)                           \
    {                                                                                              \
        stop_literal(site, text, variant);                                                         \
    }                                                                                              \
    static void stop_scope_##label(profr_scope scope)                                              \
    {                                                                                              \
        stop_scope(scope, variant);                                                                \
    }                                                                                              \
    static const profr_marking label = {start_##label, start_literal_##label, stop_##label,        \
                                        stop_literal_##label, stop_scope_##label}

DEFINE_VARIANT(cycles, CYCLES);
DEFINE_VARIANT(cycles_openmp, CYCLES | OPENMP);
DEFINE_VARIANT(monotonic, 0);
DEFINE_VARIANT(monotonic_openmp, OPENMP);

const profr_marking *profr_marking_tuned(void)
{
    if (profr_clock_counts_cycles())
        return omp_get_level ? &cycles_openmp : &cycles;
    return omp_get_level ? &monotonic_openmp : &monotonic;
}

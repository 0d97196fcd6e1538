#include "record/detour.h"

#include "base/warnings.h"
#include "record/context.h"
#include "record/frames.h"
#include "record/location.h"
#include "record/recorder.h"
#include "record/region.h"
#include "record/sampling.h"
#include "record/threads.h"
#include "record/trace.h"
#include "source/clock.h"

#include <errno.h>

static const char pool_text[] = "(other)";

profr_scope profr_detour_enter(profr_thread *thread, profr_place *place)
{
    int program_errno = errno;
    const profr_observer *observer = thread->recording->options.observer;
    if (thread->role == PROFR_ROLE_FORKER)
        profr_context_entered(place);
    if (observer)
        thread->observer_tokens[place->depth] = observer->started(place->name->text);
    uint64_t lost = place->countdown < 0 ? profr_sampling_begin(thread, place) : 0;
    errno = program_errno;
    bool traced = thread->recording->options.trace_bytes > 0;
    profr_place_open(thread, place,
                     traced ? profr_trace_enter(thread, place, lost) : profr_clock_ticks() - lost);
    return (uintptr_t)place->name;
}

static profr_scope enter(profr_thread *thread, profr_place *place)
{
    place->countdown--;
    return profr_detour_enter(thread, place);
}

static profr_scope open_frame(profr_thread *thread, profr_frame frame)
{
    profr_frames_push(thread, frame);
    return frame.name_hash;
}

/* A call within a call of the same place: counted, but timed by the outer one. */
static profr_scope fold_into_current(profr_thread *thread, uint64_t name_hash)
{
    profr_place *current = PROFR_GET(thread->current);
    profr_samples *samples = profr_samples_of(current);
    PROFR_ADD(current->calls, 1);
    if (samples)
        PROFR_ADD(samples->folded_calls, 1);
    return open_frame(thread, (profr_frame){.name_hash = name_hash});
}

static profr_place *find_or_add(profr_thread *thread, profr_spelling spelling,
                                const profr_site *site)
{
    profr_place *parent = PROFR_GET(thread->current);
    const profr_name *name = profr_name_keep(spelling);
    profr_place *place = name ? profr_tree_child(&thread->tree, parent, name, name->hash) : NULL;
    if (name && !place)
        place = profr_tree_add(&thread->tree, parent, name, site);
    if (!place)
        profr_warn("out_of_memory", "", NULL, 1,
                   "Memory ran out, so some regions count only toward their parents.");
    return place;
}

static profr_scope pool(profr_thread *thread, profr_spelling spelling, const profr_site *site)
{
    profr_warn("too_many_regions", "", NULL, 1,
               "A thread reached %u call paths, so new ones such as \"%.100s\"%s are pooled "
               "as %s. Keep step numbers out of names, or raise PROF_MAX_REGIONS.",
               thread->recording->options.max_regions, spelling.text,
               profr_site_location(site).text, pool_text);
    profr_place *current = PROFR_GET(thread->current);
    if (current != thread->anchor && strcmp(current->name->text, pool_text) == 0)
        return fold_into_current(thread, spelling.hash);
    profr_place *place = find_or_add(thread, profr_spell(pool_text), site);
    if (place)
        enter(thread, place);
    return open_frame(thread,
                      (profr_frame){.name_hash = spelling.hash, .opened_owner = place != NULL});
}

static profr_scope start(profr_spelling spelling, const profr_site *site)
{
    profr_thread *thread = profr_thread_attach();
    if (!thread)
        return 0;
    profr_context_follow(thread);
    if (profr_recorder_paused())
        return open_frame(thread, (profr_frame){.name_hash = spelling.hash, .paused = true});
    profr_place *current = PROFR_GET(thread->current);
    if (profr_name_is(current->name, spelling.text, spelling.length)) {
        if (current != thread->anchor)
            return fold_into_current(thread, spelling.hash);
        if (thread->role == PROFR_ROLE_WORKER)
            profr_context_step_out(thread);
        current = PROFR_GET(thread->current);
    }
    profr_place *place = profr_tree_child_spelt(&thread->tree, current, spelling);
    if (place)
        return enter(thread, place);
    if (current->depth == PROFR_MAX_DEPTH) {
        profr_warn("too_deep", "", current, 1,
                   "Regions nest more than %d deep at \"%.100s\"%s, and count toward the "
                   "deepest one. Look for a start with no stop.",
                   PROFR_MAX_DEPTH, spelling.text, profr_site_location(site).text);
        return open_frame(thread, (profr_frame){.name_hash = spelling.hash});
    }
    if (PROFR_GET(thread->tree.count) > thread->recording->options.max_regions)
        return pool(thread, spelling, site);
    place = find_or_add(thread, spelling, site);
    return place ? enter(thread, place)
                 : open_frame(thread, (profr_frame){.name_hash = spelling.hash});
}

const profr_name *profr_detour_resolve(profr_site *site, const char *text)
{
    const profr_name *name = profr_site_name(site);
    if (!name) {
        name = profr_name_keep(profr_spell(profr_name_or_default(text)));
        __atomic_store_n(&site->hash, name ? (uint32_t)name->hash : 0, __ATOMIC_RELAXED);
        __atomic_store_n(&site->resolved, name, __ATOMIC_RELEASE);
    }
    return name;
}

profr_scope profr_detour_start_literal(profr_site *site, const char *text)
{
    int program_errno = errno;
    const profr_name *name = profr_detour_resolve(site, text);
    profr_scope scope = 0;
    if (name && !PROFR_GET(name->skipped))
        scope = start((profr_spelling){name->text, name->length, name->hash}, site);
    errno = program_errno;
    return scope;
}

profr_scope profr_detour_start(profr_site *site, const char *text)
{
    int program_errno = errno;
    profr_spelling spelling = profr_spell(profr_name_or_default(text));
    profr_scope scope = profr_name_is_skipped(spelling) ? 0 : start(spelling, site);
    errno = program_errno;
    return scope;
}

/* Everything that the hot path leaves out: first visits, recursion, limits, reading counters,
 * forwarding, tracing, and stops that do not match. A detour gives the right result for any call.
 */
#ifndef PROFR_RECORD_DETOUR_H
#define PROFR_RECORD_DETOUR_H

#include "record/recording.h"

profr_scope profr_detour_start(profr_site *site, const char *text);
profr_scope profr_detour_start_literal(profr_site *site, const char *text);

/* Opens a child of the current place. */
profr_scope profr_detour_enter(profr_thread *thread, profr_place *place);

void profr_detour_stop(profr_site *site, const char *text);
void profr_detour_stop_literal(profr_site *site, const char *text);
void profr_detour_stop_scope(profr_scope scope);

/* A stop that has the name of the current place, and came at its `last_end`. The end of a scope has
 * no site. */
void profr_detour_leave(const profr_site *site, const profr_place *place);

/* Both close all that the calling thread has open; the second warns of it. */
void profr_detour_close_all(profr_thread *thread);
void profr_detour_thread_ends(profr_thread *thread);

/* The one copy of a site's literal name; NULL when memory is short. */
const profr_name *profr_detour_resolve(profr_site *site, const char *text);

#endif

/* Users' text: kept whole where it is valid, and never able to drive a terminal. */
#ifndef PROFR_BASE_UTF8_H
#define PROFR_BASE_UTF8_H

#include "base/arena.h"
#include "base/sink.h"

/* `text` itself if it is NULL or valid UTF-8. Otherwise a copy with each stray byte spelt \xNN, so
 * that names which differ stay different; "" when memory is short. Async-signal-safe. */
const char *profr_utf8_repair(profr_arena *arena, const char *text);

/* Writes `text` for a terminal, with controls, line and direction marks and stray bytes escaped.
 * Returns the columns that it takes. With a NULL sink it only measures. */
size_t profr_utf8_display(profr_sink *sink, const char *text);

/* Likewise, but text wider than `columns` is cut to fit and ends in "...". */
size_t profr_utf8_display_within(profr_sink *sink, const char *text, size_t columns);

#endif

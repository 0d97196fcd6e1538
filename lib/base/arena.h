/* Memory that never moves and is freed all at once. It comes straight from the kernel, so an
 * arena works in a signal handler and inside a broken malloc. One thread uses it at a time. */
#ifndef PROFR_BASE_ARENA_H
#define PROFR_BASE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* All zeros is an empty arena. */
typedef struct {
    struct profr_arena_block *block;
    size_t used;
    bool failed; /* some allocation has returned NULL */
    /* Set by an owner who fills what it takes. Pages are then brought in many at a time, which
     * costs less than a fault for each. */
    bool in_bulk;
} profr_arena;

/* `count` zeroed items, aligned for their size, or NULL. */
void *profr_arena_array(profr_arena *arena, size_t count, size_t size);
#define PROFR_NEW(arena, type, count) ((type *)profr_arena_array(arena, count, sizeof(type)))

/* A terminated copy of `length` bytes, or NULL. */
char *profr_arena_text(profr_arena *arena, const char *text, size_t length);

/* Formatted text, or NULL. Not for signal handlers. */
char *profr_arena_format(profr_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Empties the arena but keeps its newest block for the next use. */
void profr_arena_reset(profr_arena *arena);
void profr_arena_free(profr_arena *arena);

#endif

/* A test double of base/arena.c that takes each item from malloc, so that AddressSanitizer sees
 * where it ends and when it is freed. */
#include "base/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct profr_arena_block {
    struct profr_arena_block *previous;
    void *items;
};

static void *adopt(profr_arena *arena, void *items)
{
    struct profr_arena_block *block = malloc(sizeof *block);
    if (!block || !items)
        abort();
    *block = (struct profr_arena_block){arena->block, items};
    arena->block = block;
    return items;
}

void *profr_arena_array(profr_arena *arena, size_t count, size_t size)
{
    return adopt(arena, calloc(count, size));
}

char *profr_arena_text(profr_arena *arena, const char *text, size_t length)
{
    return memcpy(profr_arena_array(arena, length + 1, 1), text, length);
}

char *profr_arena_format(profr_arena *arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return adopt(arena, length < 0 ? NULL : text);
}

void profr_arena_reset(profr_arena *arena)
{
    profr_arena_free(arena);
}

void profr_arena_free(profr_arena *arena)
{
    while (arena->block) {
        struct profr_arena_block *block = arena->block;
        arena->block = block->previous;
        free(block->items);
        free(block);
    }
}

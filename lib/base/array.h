/* Heap arrays that grow, and may move as they do. */
#ifndef PROFR_BASE_ARRAY_H
#define PROFR_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define PROFR_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* All zeros is an empty array. The owner frees `items`. */
#define PROFR_ARRAY(type)                                                                          \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `wanted` items in all. False, with nothing changed, when memory is short. */
#define PROFR_RESERVE(array, wanted)                                                               \
    ((wanted) <= (array).capacity ||                                                               \
     profr_array_grow(&(array).items, &(array).capacity, wanted, sizeof *(array).items))

/* Appends a copy of the item. False when memory is short. */
#define PROFR_APPEND(array, ...)                                                                   \
    (PROFR_RESERVE(array, (array).count + 1) &&                                                    \
     ((array).items[(array).count] = (__VA_ARGS__), ++(array).count))

bool profr_array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t size);

#endif

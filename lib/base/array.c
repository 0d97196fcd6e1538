#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool profr_array_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t size)
{
    size_t grown = *capacity ? 2 * *capacity : 8;
    if (grown < wanted)
        grown = wanted;
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = reallocarray(items, grown, size);
    if (!items)
        return false;
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

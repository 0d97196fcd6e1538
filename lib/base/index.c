#include "base/index.h"

#include <stdlib.h>

static void place(profr_index *index, struct profr_index_slot slot)
{
    uint32_t position = slot.hash;
    while (index->slots[position & index->mask].id_plus_one)
        position++;
    index->slots[position & index->mask] = slot;
}

bool profr_index_reserve(profr_index *index, uint32_t count)
{
    if (index->slots && count <= index->mask / 2)
        return true;
    if (count >= UINT32_MAX / 4)
        return false;
    uint32_t mask = 15;
    while (count > mask / 2)
        mask = 2 * mask + 1;
    profr_index grown = {calloc((size_t)mask + 1, sizeof *grown.slots), mask, index->count};
    if (!grown.slots)
        return false;
    for (uint32_t i = 0; index->slots && i <= index->mask; i++)
        if (index->slots[i].id_plus_one)
            place(&grown, index->slots[i]);
    free(index->slots);
    *index = grown;
    return true;
}

bool profr_index_add(profr_index *index, uint64_t hash, uint32_t id)
{
    if (!profr_index_reserve(index, index->count + 1))
        return false;
    place(index, (struct profr_index_slot){(uint32_t)hash, id + 1});
    index->count++;
    return true;
}

void profr_index_free(profr_index *index)
{
    free(index->slots);
    *index = (profr_index){0};
}

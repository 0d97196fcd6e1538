/* A hash index over the caller's own array: it maps a hash to candidate positions, and the caller
 * compares the keys.
 *
 *     uint32_t id;
 *     for (profr_probe probe = profr_index_probe(hash); profr_index_next(&index, &probe, &id);)
 *         if (matches(items[id])) ...
 */
#ifndef PROFR_BASE_INDEX_H
#define PROFR_BASE_INDEX_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is an empty index. */
typedef struct {
    struct profr_index_slot {
        uint32_t hash, id_plus_one;
    } * slots;
    uint32_t mask, count;
} profr_index;

typedef struct {
    uint32_t hash, position;
} profr_probe;

static inline profr_probe profr_index_probe(uint64_t hash)
{
    return (profr_probe){(uint32_t)hash, (uint32_t)hash};
}

static inline bool profr_index_next(const profr_index *index, profr_probe *probe, uint32_t *id)
{
    while (index->slots) {
        struct profr_index_slot slot = index->slots[probe->position++ & index->mask];
        if (!slot.id_plus_one)
            break;
        if (slot.hash == probe->hash) {
            *id = slot.id_plus_one - 1;
            return true;
        }
    }
    return false;
}

/* Both are false when memory is short. */
bool profr_index_reserve(profr_index *index, uint32_t count);
bool profr_index_add(profr_index *index, uint64_t hash, uint32_t id);
void profr_index_free(profr_index *index);

#endif

#include "profile/paths.h"

#include "base/hash.h"

#include <stdlib.h>

uint32_t profr_paths_add(profr_paths *paths, profr_path path)
{
    uint64_t hash = profr_hash_mix(profr_hash(path.name, strlen(path.name)), path.parent);
    uint32_t id;
    for (profr_probe probe = profr_index_probe(hash);
         profr_index_next(&paths->index, &probe, &id);) {
        const profr_path *known = &paths->list.items[id];
        if (known->parent == path.parent && known->is_kernel == path.is_kernel &&
            strcmp(known->name, path.name) == 0)
            return id;
    }
    id = (uint32_t)paths->list.count;
    bool added = PROFR_APPEND(paths->list, path) && profr_index_add(&paths->index, hash, id);
    return added ? id : PROFR_NONE;
}

bool profr_paths_reserve(profr_paths *paths, uint32_t count)
{
    return PROFR_RESERVE(paths->list, count) && profr_index_reserve(&paths->index, count);
}

void profr_paths_free(profr_paths *paths)
{
    free(paths->list.items);
    profr_index_free(&paths->index);
}

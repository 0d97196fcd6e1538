#include "profile/folded.h"

#include "base/saturate.h"

/* In a flat fold, what an ancestor of the same name has counted already. */
enum { TIME_COUNTED = 1, VALUES_COUNTED = 2 };

typedef struct {
    profr_folded *folded;
    const profr_rank *rank;
    profr_fold_shape shape;
    profr_folded_value **value_of; /* for each metric; empty between uses */
    bool *seen;                    /* likewise */
    uint32_t kernel_time, kernel_launches;
    /* The thread being folded, and for each of its regions: */
    uint32_t thread;
    const profr_region *regions;
    uint32_t *path_of;
    uint64_t *children_ns;
    uint8_t *counted;
} folder;

static void add_on_thread(profr_thread_maximum *total, uint64_t amount, bool same_thread)
{
    total->on_thread = profr_add(same_thread ? total->on_thread : 0, amount);
    total->maximum = profr_max(total->maximum, total->on_thread);
}

static bool only_places(const folder *fold, uint32_t region)
{
    return region == 0 ? fold->thread != 0 : fold->regions[region].calls == 0;
}

static uint64_t wall_of(const folder *fold, uint32_t region)
{
    if (only_places(fold, region))
        return 0;
    return region == 0 ? fold->rank->facts.elapsed_ns : fold->regions[region].wall_ns;
}

static void add_value(folder *fold, profr_folded_path *path, profr_value value, uint64_t wall_ns)
{
    if (!fold->rank->metrics[value.metric].available)
        return;
    profr_folded_value *total = fold->value_of[value.metric];
    if (!total) {
        total = PROFR_NEW(&fold->folded->arena, profr_folded_value, 1);
        if (!total)
            return;
        *total = (profr_folded_value){.next = path->values, .metric = value.metric};
        fold->value_of[value.metric] = path->values = total;
    }
    if (value.quality == PROFR_UNMEASURED) {
        total->unmeasured = true;
        total->unmeasured_ns = profr_add(total->unmeasured_ns, wall_ns);
        return;
    }
    total->measured = true;
    total->estimated |= value.quality == PROFR_ESTIMATED;
    total->measured_ns = profr_add(total->measured_ns, wall_ns);
    total->sum = profr_add(total->sum, value.amount);
    add_on_thread(&total->by_thread, value.amount, total->thread == fold->thread);
    total->thread = fold->thread;
}

/* With `was_called`, a counter that has no value went unmeasured. */
static void add_values(folder *fold, profr_folded_path *path, const profr_value *values,
                       uint32_t count, uint64_t wall_ns, bool was_called)
{
    for (profr_folded_value *total = path->values; total; total = total->next)
        fold->value_of[total->metric] = total;
    for (uint32_t i = 0; i < count; i++) {
        add_value(fold, path, values[i], wall_ns);
        fold->seen[values[i].metric] = true;
    }
    for (uint32_t metric = 0; metric < fold->rank->metric_count; metric++) {
        if (was_called && !fold->seen[metric] &&
            profr_source_is_counter(fold->rank->metrics[metric].source))
            add_value(fold, path, (profr_value){0, metric, PROFR_UNMEASURED}, wall_ns);
        fold->seen[metric] = false;
        fold->value_of[metric] = NULL;
    }
}

/* The regions above that only place this one carry its values too. */
static void fold_values(folder *fold, uint32_t index)
{
    const profr_region *region = &fold->regions[index];
    uint32_t carrier = index;
    for (;;) {
        if (!(fold->counted[carrier] & VALUES_COUNTED))
            add_values(fold, &fold->folded->totals[fold->path_of[carrier]], region->values,
                       region->value_count, wall_of(fold, index), !only_places(fold, index));
        if (carrier == 0)
            break;
        carrier = fold->regions[carrier].parent;
        if (!only_places(fold, carrier))
            break;
    }
}

static void fold_times(folder *fold, uint32_t index)
{
    const profr_region *region = &fold->regions[index];
    profr_folded_path *path = &fold->folded->totals[fold->path_of[index]];
    bool same_thread = path->visits.threads > 0 && path->thread == fold->thread;
    uint64_t wall_ns = wall_of(fold, index);
    uint64_t uncounted_ns = fold->counted[index] & TIME_COUNTED ? 0 : wall_ns;
    path->calls = profr_add(path->calls, index == 0 ? 1 : region->calls);
    path->thread_sum = profr_add(path->thread_sum, uncounted_ns);
    add_on_thread(&path->wall, uncounted_ns, same_thread);
    add_on_thread(&path->self, profr_subtract(wall_ns, fold->children_ns[index]), same_thread);
    path->thread = fold->thread;
    path->visits.ranks = 1;
    path->visits.threads += !same_thread;
    path->visits.even_threads_ns = path->thread_sum / path->visits.threads;
    if (index > 0) {
        path->visits.open |= region->open;
        path->visits.is_mpi_call |= region->is_mpi_call;
        profr_visits_add_calls(&path->visits, region->shortest_ns, region->longest_ns);
    }
}

static bool fold_kernel(folder *fold, uint32_t parent, const profr_kernel *kernel)
{
    if (fold->kernel_time == PROFR_NONE || fold->kernel_launches == PROFR_NONE)
        return true;
    uint32_t id = profr_paths_add(&fold->folded->paths, (profr_path){kernel->name, parent, true});
    if (id == PROFR_NONE)
        return false;
    profr_folded_path *path = &fold->folded->totals[id];
    path->visits.threads += path->visits.threads == 0 || path->thread != fold->thread;
    path->visits.ranks = 1;
    path->thread = fold->thread;
    profr_quality quality = kernel->estimated ? PROFR_ESTIMATED : PROFR_EXACT;
    profr_value values[] = {{kernel->device_ns, fold->kernel_time, quality},
                            {kernel->launches, fold->kernel_launches, quality}};
    add_values(fold, path, values, 2, 0, false);
    return true;
}

static bool place_region(folder *fold, uint32_t index)
{
    const profr_region *region = &fold->regions[index];
    bool flat = fold->shape == PROFR_FOLD_FLAT;
    profr_path path = {region->name, flat ? 0 : fold->path_of[region->parent], false};
    bool is_new = fold->thread == 0 && !flat && fold->rank->threads[0].paths_differ;
    fold->path_of[index] =
        (is_new ? profr_paths_append : profr_paths_add)(&fold->folded->paths, path);
    uint32_t caller = only_places(fold, region->parent) ? 0 : region->parent;
    fold->children_ns[caller] = profr_add(fold->children_ns[caller], wall_of(fold, index));
    for (uint32_t above = region->parent; flat && above; above = fold->regions[above].parent)
        if (fold->path_of[above] == fold->path_of[index])
            fold->counted[index] |= VALUES_COUNTED | (only_places(fold, above) ? 0 : TIME_COUNTED);
    return fold->path_of[index] != PROFR_NONE;
}

static bool fold_thread(folder *fold)
{
    profr_arena *arena = &fold->folded->arena;
    uint32_t count = fold->rank->threads[fold->thread].region_count;
    fold->regions = fold->rank->threads[fold->thread].regions;
    fold->path_of = fold->folded->path_of[fold->thread] = PROFR_NEW(arena, uint32_t, count);
    fold->children_ns = PROFR_NEW(arena, uint64_t, count);
    fold->counted = PROFR_NEW(arena, uint8_t, count);
    if (!fold->path_of || !fold->children_ns || !fold->counted)
        return false;
    for (uint32_t index = 1; index < count; index++)
        if (!place_region(fold, index))
            return false;
    for (uint32_t index = 0; index < count; index++) {
        if (!only_places(fold, index))
            fold_times(fold, index);
        if (fold->rank->metric_count > 0)
            fold_values(fold, index);
        for (uint32_t i = 0; i < fold->regions[index].kernel_count; i++)
            if (!fold_kernel(fold, fold->path_of[index], &fold->regions[index].kernels[i]))
                return false;
    }
    return true;
}

uint32_t profr_rank_find_metric(const profr_rank *rank, const char *name)
{
    for (uint32_t i = 0; i < rank->metric_count; i++)
        if (rank->metrics[i].available && strcmp(rank->metrics[i].name, name) == 0)
            return i;
    return PROFR_NONE;
}

/* Pages of the table that threads with the same paths leave unused are never touched. */
static size_t most_paths(const profr_rank *rank)
{
    size_t count = 1;
    for (uint32_t t = 0; t < rank->thread_count; t++)
        for (uint32_t i = 0; i < rank->threads[t].region_count; i++)
            count += 1 + rank->threads[t].regions[i].kernel_count;
    return count;
}

bool profr_folded_build(profr_folded *folded, const profr_rank *rank, profr_fold_shape shape)
{
    *folded = (profr_folded){0};
    folder fold = {
        .folded = folded,
        .rank = rank,
        .shape = shape,
        .value_of = PROFR_NEW(&folded->arena, profr_folded_value *, rank->metric_count),
        .seen = PROFR_NEW(&folded->arena, bool, rank->metric_count),
        .kernel_time = profr_rank_find_metric(rank, "gpu_kernel"),
        .kernel_launches = profr_rank_find_metric(rank, "gpu_launches"),
    };
    folded->path_of = PROFR_NEW(&folded->arena, uint32_t *, rank->thread_count);
    folded->totals = PROFR_NEW(&folded->arena, profr_folded_path, most_paths(rank));
    profr_arena_prefault(folded->totals, rank->threads[0].region_count * sizeof *folded->totals);
    if (!fold.value_of || !fold.seen || !folded->path_of || !folded->totals ||
        !profr_paths_reserve(&folded->paths, rank->threads[0].region_count) ||
        profr_paths_add(&folded->paths, (profr_path){"", PROFR_NONE, false}) == PROFR_NONE)
        return false;
    for (; fold.thread < rank->thread_count; fold.thread++)
        if (!fold_thread(&fold))
            return false;
    return !folded->arena.failed;
}

void profr_folded_free(profr_folded *folded)
{
    profr_paths_free(&folded->paths);
    profr_arena_free(&folded->arena);
}

const profr_folded_value *profr_folded_find(const profr_folded_path *path, uint32_t metric)
{
    const profr_folded_value *value = path->values;
    while (value && value->metric != metric)
        value = value->next;
    return value;
}

profr_quality profr_folded_quality(const profr_folded_value *value)
{
    if (!value->measured || value->unmeasured_ns > value->measured_ns)
        return PROFR_UNMEASURED;
    return value->estimated || value->unmeasured ? PROFR_ESTIMATED : PROFR_EXACT;
}

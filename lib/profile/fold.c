/* Turns one rank into a packet. */
#include "profile/folded.h"

#include "base/saturate.h"
#include "base/utf8.h"

enum { LONGEST_PLACE = 400, LONGEST_PLACE_NAME = 100, NOTABLE_CPU_NS = 200000000 };

/* Every rank's record carries this, so a long path keeps only its end. */
static const char *describe_place(profr_arena *arena, const profr_region *regions, uint32_t index)
{
    const char *place = NULL;
    for (; index; index = regions[index].parent) {
        if (place && strlen(place) > LONGEST_PLACE)
            return profr_arena_format(arena, ".../%s", place);
        const char *name = regions[index].name;
        place = profr_arena_format(arena, "%.*s%s%s%s", LONGEST_PLACE_NAME, name,
                                   strlen(name) > LONGEST_PLACE_NAME ? "..." : "", place ? "/" : "",
                                   place ? place : "");
    }
    return place;
}

static uint64_t work_of(const profr_folded_path *totals, uint32_t mpi_metric)
{
    const profr_folded_value *mpi = profr_folded_find(totals, mpi_metric);
    return profr_subtract(totals->wall.maximum, mpi ? mpi->by_thread.maximum : 0);
}

static profr_facts complete_facts(const profr_rank *rank, profr_folded *folded)
{
    profr_arena *arena = &folded->arena;
    profr_facts facts = rank->facts;
    uint32_t mpi_metric = profr_rank_find_metric(rank, "mpi");
    facts.work_ns = mpi_metric == PROFR_NONE ? 0 : work_of(&folded->totals[0], mpi_metric);
    if (strcmp(facts.status, "complete") == 0)
        return facts;
    const profr_thread_profile *first = &rank->threads[0];
    uint32_t innermost = first->region_count - 1;
    while (innermost && !first->regions[innermost].open)
        innermost--;
    facts.stopped_in = profr_utf8_repair(arena, describe_place(arena, first->regions, innermost));
    facts.stopped_for_ns = innermost ? first->regions[innermost].open_ns : 0;
    return facts;
}

static void put_metrics(profr_sink *packet, const profr_rank *rank)
{
    profr_rank_set able = {1, rank->facts.rank};
    bool has_work = profr_rank_find_metric(rank, "mpi") != PROFR_NONE;
    profr_put_number(packet, PROFR_CLOCK_METRICS + rank->metric_count + has_work);
    for (size_t i = 0; i < PROFR_CLOCK_METRICS; i++)
        profr_put_metric(packet, &(profr_packet_metric){profr_metric_builtin(i)->name,
                                                        PROFR_SOURCE_CLOCK, able});
    for (uint32_t i = 0; i < rank->metric_count; i++) {
        const profr_rank_metric *metric = &rank->metrics[i];
        able.count = metric->available;
        profr_put_metric(packet, &(profr_packet_metric){metric->name, metric->source, able});
    }
    able.count = 1;
    if (has_work)
        profr_put_metric(packet, &(profr_packet_metric){"work", PROFR_SOURCE_MPI, able});
}

static void put_value(profr_sink *packet, uint32_t metric, uint32_t rank, uint64_t amount,
                      profr_quality quality)
{
    uint32_t flags = PROFR_SOME_MEASURED | (quality == PROFR_ESTIMATED ? PROFR_SOME_ESTIMATED : 0);
    profr_moments moments = quality == PROFR_UNMEASURED
                                ? (profr_moments){.flags = PROFR_SOME_UNMEASURED}
                                : profr_moments_of(amount, rank, flags);
    profr_put_moments(packet, metric, &moments, NULL);
}

static void put_path(profr_sink *packet, const profr_path *path, const profr_folded_path *totals,
                     const profr_rank *profile, const bool *by_maximum, uint32_t mpi_metric)
{
    uint32_t rank = profile->facts.rank;
    bool has_work = mpi_metric != PROFR_NONE && !path->is_kernel && !totals->visits.is_mpi_call;
    const uint64_t by_clock[PROFR_CLOCK_METRICS] = {totals->calls, totals->wall.maximum,
                                                    totals->self.maximum, totals->thread_sum};
    uint32_t clock_count = path->is_kernel ? 0 : PROFR_CLOCK_METRICS, count = clock_count;
    for (const profr_folded_value *value = totals->values; value; value = value->next)
        count++;
    profr_put_path(packet, path, &totals->visits);
    profr_put_number(packet, count + has_work);
    profr_moments times[PROFR_CLOCK_METRICS];
    for (uint32_t metric = 0; metric < clock_count; metric++) {
        times[metric] = profr_moments_of(by_clock[metric], rank, PROFR_SOME_MEASURED);
        profr_put_moments(packet, metric, &times[metric], metric ? &times[metric - 1] : NULL);
    }
    for (const profr_folded_value *value = totals->values; value; value = value->next)
        put_value(packet, PROFR_CLOCK_METRICS + value->metric, rank,
                  by_maximum[value->metric] ? value->by_thread.maximum : value->sum,
                  profr_folded_quality(value));
    const profr_folded_value *mpi = has_work ? profr_folded_find(totals, mpi_metric) : NULL;
    if (has_work)
        put_value(packet, PROFR_CLOCK_METRICS + profile->metric_count, rank,
                  work_of(totals, mpi_metric), mpi ? profr_folded_quality(mpi) : PROFR_EXACT);
}

static void put_paths(profr_sink *packet, const profr_rank *rank, profr_folded *folded)
{
    bool *by_maximum = PROFR_NEW(&folded->arena, bool, rank->metric_count);
    if (!by_maximum)
        return;
    for (uint32_t i = 0; i < rank->metric_count; i++)
        by_maximum[i] =
            profr_metric_describe(rank->metrics[i].name, rank->metrics[i].source).folds_by_maximum;
    uint32_t mpi_metric = profr_rank_find_metric(rank, "mpi");
    profr_put_number(packet, folded->paths.list.count);
    for (size_t i = 0; i < folded->paths.list.count; i++)
        put_path(packet, &folded->paths.list.items[i], &folded->totals[i], rank, by_maximum,
                 mpi_metric);
}

/* A sentence if the process used much more CPU than its regions saw, else NULL. */
static const char *unmarked_cpu(const profr_rank *rank, profr_folded *folded)
{
    const profr_folded_value *cpu =
        profr_folded_find(&folded->totals[0], profr_rank_find_metric(rank, "cpu"));
    if (!cpu || !cpu->measured)
        return NULL;
    uint64_t used = rank->facts.process_cpu_ns, seen = profr_add(cpu->sum, cpu->unmeasured_ns);
    if (profr_subtract(used, seen) <= profr_max(seen / 2, NOTABLE_CPU_NS))
        return NULL;
    return profr_arena_format(&folded->arena,
                              "Counters miss %d%% of the CPU time that the process used, because "
                              "they see only threads that mark regions. Mark a region inside each "
                              "parallel section.",
                              (int)(100 * (double)(used - seen) / (double)used));
}

static void put_notes(profr_sink *packet, const profr_rank *rank, profr_folded *folded)
{
    profr_rank_set self = {1, rank->facts.rank};
    profr_put_number(packet, rank->metadata_count);
    for (uint32_t i = 0; i < rank->metadata_count; i++)
        profr_put_note(
            packet, &(profr_note){rank->metadata[i].key, "", rank->metadata[i].value, self, 1, 0});
    const char *unmarked = unmarked_cpu(rank, folded);
    profr_put_number(packet, (uint64_t)rank->warning_count + (unmarked != NULL));
    if (unmarked)
        profr_put_note(packet, &(profr_note){"unmarked_cpu", "", unmarked, self, 1, 0});
    for (uint32_t i = 0; i < rank->warning_count; i++) {
        const profr_rank_warning *warning = &rank->warnings[i];
        uint32_t path = warning->region ? folded->path_of[warning->thread][warning->region] : 0;
        profr_put_note(packet, &(profr_note){warning->kind, warning->subject, warning->text, self,
                                             warning->count, path});
    }
}

bool profr_fold(const profr_rank *rank, profr_fold_shape shape, profr_sink *packet)
{
    profr_folded folded;
    bool built = profr_folded_build(&folded, rank, shape);
    if (built) {
        profr_facts facts = complete_facts(rank, &folded);
        profr_put_run(packet, &rank->run);
        profr_put_rank_set(packet, (profr_rank_set){1, facts.rank});
        profr_put_facts(packet, &facts);
        put_metrics(packet, rank);
        put_paths(packet, rank, &folded);
        put_notes(packet, rank, &folded);
        built = !folded.arena.failed && !packet->error;
    }
    profr_folded_free(&folded);
    return built;
}

#include "profile/merged.h"

#include "base/saturate.h"

#include <stdlib.h>

enum { MOST_WARNINGS = 64, MOST_METADATA = 1024, LARGEST_BATCH = 2048 };

/* One packet on its way in. */
typedef struct {
    profr_merge *merge;
    profr_packet_reader reader;
    profr_rank_set ranks;
    uint32_t *metric_of, metric_count; /* the merge's number for each of the packet's */
    uint32_t *path_of, path_count;
    /* For each of the merge's metrics: */
    profr_rank_set *able_in_packet;
    profr_merged_value **value_of; /* empty between paths */
    size_t values_met;
    bool failed;
} intake;

static bool going(const intake *in)
{
    return !in->failed && !in->reader.damaged && !in->merge->arena.failed;
}

static void add_ranks(profr_rank_set *total, profr_rank_set part)
{
    if (part.count && (!total->count || part.lowest < total->lowest))
        total->lowest = part.lowest;
    total->count += part.count;
}

static const char *keep_text(intake *in, const char *text)
{
    if (!text)
        return NULL;
    profr_merge *merge = in->merge;
    size_t length = strlen(text);
    uint64_t hash = profr_hash(text, length);
    uint32_t id;
    for (profr_probe probe = profr_index_probe(hash);
         profr_index_next(&merge->text_index, &probe, &id);)
        if (strcmp(merge->texts.items[id], text) == 0)
            return merge->texts.items[id];
    const char *copy = profr_arena_text(&merge->arena, text, length);
    in->failed |= !copy || !PROFR_APPEND(merge->texts, copy) ||
                  !profr_index_add(&merge->text_index, hash, (uint32_t)merge->texts.count - 1);
    return copy ? copy : "";
}

static void take_ranks(intake *in)
{
    profr_merge *merge = in->merge;
    profr_run run = profr_get_run(&in->reader);
    in->ranks = profr_get_rank_set(&in->reader);
    if (!merge->ranks.count || in->ranks.lowest < merge->ranks.lowest)
        merge->run = (profr_run){keep_text(in, run.id), keep_text(in, run.program),
                                 keep_text(in, run.start_time), run.ranks};
    for (uint32_t i = 0; i < in->ranks.count && going(in); i++) {
        profr_facts facts = profr_get_facts(&in->reader);
        for (size_t f = 0; f < profr_fact_field_count; f++)
            if (profr_fact_fields[f].is_text) {
                const char **text = profr_fact_text(&facts, &profr_fact_fields[f]);
                *text = keep_text(in, *text);
            }
        in->failed |= !PROFR_APPEND(merge->facts, facts);
    }
}

static uint32_t find_or_add_metric(intake *in, const profr_packet_metric *metric)
{
    profr_merge *merge = in->merge;
    uint64_t hash = profr_hash(metric->name, strlen(metric->name));
    uint32_t id;
    for (profr_probe probe = profr_index_probe(hash);
         profr_index_next(&merge->metric_index, &probe, &id);)
        if (strcmp(merge->metrics.items[id].name, metric->name) == 0)
            return id;
    id = (uint32_t)merge->metrics.count;
    profr_packet_metric added = {keep_text(in, metric->name), metric->source, {0, 0}};
    /* A rank that never named a user's metric added nothing to it, which is a true 0. */
    if (metric->source == PROFR_SOURCE_USER)
        added.able = merge->ranks;
    in->failed |=
        !PROFR_APPEND(merge->metrics, added) || !profr_index_add(&merge->metric_index, hash, id);
    return id;
}

static void take_metrics(intake *in)
{
    profr_merge *merge = in->merge;
    in->metric_count = profr_get_count(&in->reader);
    size_t most = merge->metrics.count + in->metric_count + 1;
    in->metric_of = calloc(most, sizeof *in->metric_of);
    in->able_in_packet = calloc(most, sizeof *in->able_in_packet);
    in->value_of = calloc(most, sizeof(profr_merged_value *));
    if (!in->metric_of || !in->able_in_packet || !in->value_of) {
        in->failed = true;
        return;
    }
    for (uint32_t i = 0; i < in->metric_count && going(in); i++) {
        profr_packet_metric metric = profr_get_metric(&in->reader);
        in->metric_of[i] = find_or_add_metric(in, &metric);
        in->able_in_packet[in->metric_of[i]] = metric.able;
    }
    for (size_t i = 0; i < merge->metrics.count; i++)
        if (merge->metrics.items[i].source == PROFR_SOURCE_USER)
            in->able_in_packet[i] = in->ranks;
}

static profr_merged_value *new_value(profr_merge *merge)
{
    if (merge->spare_count == 0) {
        size_t batch = profr_min(merge->value_count + 1, LARGEST_BATCH);
        merge->spare_values = PROFR_NEW(&merge->arena, profr_merged_value, batch);
        if (!merge->spare_values)
            return NULL;
        profr_arena_prefault(merge->spare_values, batch * sizeof(profr_merged_value));
        merge->spare_count = batch;
    }
    merge->spare_count--;
    merge->value_count++;
    return merge->spare_values++;
}

static profr_merged_value *add_value(intake *in, profr_merged_path *path, uint32_t metric)
{
    profr_merged_value *value = new_value(in->merge);
    if (!value)
        return NULL;
    /* The ranks merged so far added nothing here. */
    profr_rank_set able = in->merge->metrics.items[metric].able;
    value->moments = profr_moments_alike(0, able.count, able.lowest, 0);
    value->metric = metric;
    value->next = path->values;
    return in->value_of[metric] = path->values = value;
}

static void take_values(intake *in, profr_merged_path *path)
{
    for (profr_merged_value *value = path->values; value; value = value->next)
        in->value_of[value->metric] = value;
    profr_moments moments = {0};
    for (uint32_t left = profr_get_count(&in->reader); left > 0; left--) {
        uint32_t metric = profr_get_moments(&in->reader, &moments);
        profr_merged_value *value = NULL;
        if (metric < in->metric_count) {
            metric = in->metric_of[metric];
            value = in->value_of[metric] ? in->value_of[metric] : add_value(in, path, metric);
        }
        if (!value) {
            in->failed = true;
            return;
        }
        profr_moments_add(&value->moments, &moments);
        in->values_met += value->packet != in->merge->packets;
        value->packet = in->merge->packets;
    }
    for (profr_merged_value *value = path->values; value; value = value->next)
        in->value_of[value->metric] = NULL;
}

static uint32_t find_or_add_path(intake *in, profr_path path, uint32_t guess)
{
    profr_merge *merge = in->merge;
    /* No packet holds a path twice. */
    uint32_t id = merge->packets == 1 ? profr_paths_append(&merge->paths, path)
                                      : profr_paths_add_at(&merge->paths, path, guess);
    if (id != merge->totals.count)
        return id;
    const char *name = profr_arena_text(&merge->arena, path.name, strlen(path.name));
    merge->paths.list.items[id].name = name;
    return name && PROFR_APPEND(merge->totals, (profr_merged_path){0}) ? id : PROFR_NONE;
}

static bool take_path(intake *in, uint32_t position)
{
    profr_visits visits;
    profr_path path = profr_get_path(&in->reader, &visits);
    if (position == 0 ? path.parent != PROFR_NONE || *path.name || path.is_kernel
                      : path.parent >= position)
        return false;
    if (position > 0)
        path.parent = in->path_of[path.parent];
    in->path_of[position] =
        find_or_add_path(in, path, position ? in->path_of[position - 1] + 1 : 0);
    if (in->path_of[position] == PROFR_NONE)
        return false;
    profr_merged_path *total = &in->merge->totals.items[in->path_of[position]];
    total->visits.ranks += visits.ranks;
    total->visits.threads = (uint32_t)profr_max(total->visits.threads, visits.threads);
    total->visits.even_threads_ns =
        profr_max(total->visits.even_threads_ns, visits.even_threads_ns);
    total->visits.open |= visits.open;
    total->visits.is_mpi_call |= visits.is_mpi_call;
    profr_visits_add_calls(&total->visits, visits.shortest_ns, visits.longest_ns);
    take_values(in, total);
    return true;
}

static void take_paths(intake *in)
{
    in->path_count = profr_get_count(&in->reader);
    in->path_of = in->path_count ? calloc(in->path_count, sizeof *in->path_of) : NULL;
    in->failed |= !in->path_of || !profr_paths_reserve(&in->merge->paths, in->path_count) ||
                  !PROFR_RESERVE(in->merge->totals, in->path_count);
    for (uint32_t i = 0; i < in->path_count && going(in); i++)
        if (!take_path(in, i))
            in->failed = true;
}

/* Where the packet had nothing, its ranks count as 0. */
static void add_absences(intake *in)
{
    profr_merge *merge = in->merge;
    for (size_t i = 0; in->values_met < merge->value_count && i < merge->totals.count; i++)
        for (profr_merged_value *value = merge->totals.items[i].values; value; value = value->next)
            if (value->packet != merge->packets) {
                profr_rank_set able = in->able_in_packet[value->metric];
                profr_moments zeros = profr_moments_alike(0, able.count, able.lowest, 0);
                profr_moments_add(&value->moments, &zeros);
            }
    for (size_t i = 0; i < merge->metrics.count; i++)
        add_ranks(&merge->metrics.items[i].able, in->able_in_packet[i]);
    add_ranks(&merge->ranks, in->ranks);
}

static int compare_notes(const profr_note *first, const profr_note *second)
{
    int order = strcmp(first->key, second->key);
    return order ? order : strcmp(first->subject, second->subject);
}

/* Past `limit` the notes that sort first are kept, which no order of merging can change. */
static void take_note(intake *in, profr_notes *notes, size_t limit, const profr_note *note)
{
    size_t at = 0;
    while (at < notes->count && compare_notes(&notes->items[at], note) < 0)
        at++;
    if (at == notes->count || compare_notes(&notes->items[at], note) != 0) {
        if (at == limit)
            return;
        if (notes->count < limit && !PROFR_APPEND(*notes, *note)) {
            in->failed = true;
            return;
        }
        memmove(&notes->items[at + 1], &notes->items[at], (notes->count - at - 1) * sizeof *note);
        notes->items[at] =
            (profr_note){.key = keep_text(in, note->key), .subject = keep_text(in, note->subject)};
    }
    profr_note *total = &notes->items[at];
    if (!total->text || note->ranks.lowest < total->ranks.lowest) {
        total->text = keep_text(in, note->text);
        total->path = in->path_of[note->path];
    }
    add_ranks(&total->ranks, note->ranks);
    total->count = profr_add(total->count, note->count);
}

static void take_notes(intake *in, profr_notes *notes, size_t limit)
{
    for (uint32_t left = profr_get_count(&in->reader); left > 0 && going(in); left--) {
        profr_note note = profr_get_note(&in->reader);
        if (note.path < in->path_count)
            take_note(in, notes, limit, &note);
        else
            in->failed = true;
    }
}

bool profr_merge_absorb(profr_merge *merge, const char *packet, size_t length)
{
    intake in = {.merge = merge, .reader = {packet, packet + length, false}};
    merge->packets++;
    take_ranks(&in);
    take_metrics(&in);
    take_paths(&in);
    take_notes(&in, &merge->metadata, MOST_METADATA);
    take_notes(&in, &merge->warnings, MOST_WARNINGS);
    bool whole = going(&in) && in.ranks.count > 0 && in.reader.next == in.reader.end;
    if (whole)
        add_absences(&in);
    free(in.metric_of);
    free(in.able_in_packet);
    free(in.value_of);
    free(in.path_of);
    return whole;
}

static void put_notes(profr_sink *packet, const profr_notes *notes)
{
    profr_put_number(packet, notes->count);
    for (size_t i = 0; i < notes->count; i++)
        profr_put_note(packet, &notes->items[i]);
}

void profr_merge_pack(const profr_merge *merge, profr_sink *packet)
{
    profr_put_run(packet, &merge->run);
    profr_put_rank_set(packet, merge->ranks);
    for (size_t i = 0; i < merge->facts.count; i++)
        profr_put_facts(packet, &merge->facts.items[i]);
    profr_put_number(packet, merge->metrics.count);
    for (size_t i = 0; i < merge->metrics.count; i++)
        profr_put_metric(packet, &merge->metrics.items[i]);
    profr_put_number(packet, merge->totals.count);
    for (size_t i = 0; i < merge->totals.count; i++) {
        const profr_merged_path *total = &merge->totals.items[i];
        uint32_t count = 0;
        for (const profr_merged_value *value = total->values; value; value = value->next)
            count++;
        profr_put_path(packet, &merge->paths.list.items[i], &total->visits);
        profr_put_number(packet, count);
        const profr_moments *previous = NULL;
        for (const profr_merged_value *value = total->values; value; value = value->next) {
            profr_put_moments(packet, value->metric, &value->moments, previous);
            previous = &value->moments;
        }
    }
    put_notes(packet, &merge->metadata);
    put_notes(packet, &merge->warnings);
}

size_t profr_merge_rank_count(const profr_merge *merge)
{
    return merge->ranks.count;
}

profr_merge *profr_merge_new(void)
{
    return calloc(1, sizeof(profr_merge));
}

void profr_merge_free(profr_merge *merge)
{
    if (!merge)
        return;
    free(merge->facts.items);
    free(merge->metrics.items);
    free(merge->totals.items);
    free(merge->metadata.items);
    free(merge->warnings.items);
    free(merge->texts.items);
    profr_index_free(&merge->metric_index);
    profr_index_free(&merge->text_index);
    profr_paths_free(&merge->paths);
    profr_arena_free(&merge->arena);
    free(merge);
}

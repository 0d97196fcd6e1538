#include "report/spread.h"

#include "base/message.h"

#include <stdlib.h>

typedef struct {
    profr_spread *spread;
    profr_rank_values thread_values; /* begun at the first rank with several threads */
} gatherer;

static bool fail_for_memory(void)
{
    profr_message("not enough memory to go through the ranks");
    return false;
}

static void add_amount(profr_total *total, profr_amount value, uint32_t rank)
{
    profr_moments part = {.flags = PROFR_SOME_UNMEASURED};
    if (value.quality != PROFR_UNMEASURED)
        part = profr_moments_of(value.amount, rank,
                                value.quality == PROFR_ESTIMATED ? PROFR_SOME_ESTIMATED : 0);
    profr_moments_add(&total->moments, &part);
}

static bool add_thread(profr_spread *spread, uint32_t thread, const profr_rank_values *values)
{
    profr_amount value = profr_rank_values_get(values, spread->row, spread->metric);
    /* A region that only places a worker's was not entered, but carries their counters. */
    if (!profr_rank_values_entered(values, spread->row) && value.amount == 0)
        return true;
    while (spread->threads.count <= thread)
        if (!PROFR_APPEND(spread->threads, (profr_total){.thread = spread->threads.count}))
            return false;
    add_amount(&spread->threads.items[thread], value, values->facts->rank);
    return true;
}

/* Each thread is folded as if it were the rank's only one. */
static bool add_threads(gatherer *gather, const profr_rank_values *values)
{
    if (values->rank->thread_count == 1)
        return add_thread(gather->spread, 0, values);
    profr_rank_values *alone = &gather->thread_values;
    if (!alone->summary && !profr_rank_values_begin(alone, values->summary, values->shape))
        return false;
    profr_rank part = *values->rank;
    part.thread_count = 1;
    part.warning_count = 0;
    for (uint32_t thread = 0; thread < values->rank->thread_count; thread++, part.threads++)
        if (!profr_rank_values_fold(alone, &part) || !add_thread(gather->spread, thread, alone))
            return false;
    return true;
}

static bool add_rank(void *context, const profr_rank_values *values)
{
    gatherer *gather = context;
    profr_spread *spread = gather->spread;
    spread->shape = values->shape;
    profr_amount value = profr_rank_values_get(values, spread->row, spread->metric);
    if (value.quality == PROFR_UNMEASURED)
        return true;
    profr_sample sample = {
        .facts = values->facts,
        .amount = value.amount,
        .calls = profr_rank_values_get(values, spread->row, PROFR_CALLS).amount,
        .estimated = value.quality == PROFR_ESTIMATED,
        .entered = profr_rank_values_entered(values, spread->row),
    };
    return (PROFR_APPEND(spread->samples, sample) &&
            (spread->row == 0 || add_threads(gather, values))) ||
           fail_for_memory();
}

static const char *host_of(const profr_sample *sample)
{
    return sample->facts->host ? sample->facts->host : "";
}

static int compare_hosts(const void *first, const void *second)
{
    return strcmp(host_of(first), host_of(second));
}

static bool add_hosts(profr_spread *spread)
{
    profr_sample *samples = spread->samples.items;
    qsort(samples, spread->samples.count, sizeof *samples, compare_hosts);
    if (!*host_of(&samples[spread->samples.count - 1]))
        return true;
    for (size_t i = 0; i < spread->samples.count; i++) {
        if ((i == 0 || compare_hosts(&samples[i - 1], &samples[i]) != 0) &&
            !PROFR_APPEND(spread->hosts, (profr_total){.host = host_of(&samples[i])}))
            return fail_for_memory();
        add_amount(
            &spread->hosts.items[spread->hosts.count - 1],
            (profr_amount){samples[i].amount, samples[i].estimated ? PROFR_ESTIMATED : PROFR_EXACT},
            samples[i].facts->rank);
    }
    return true;
}

static int compare_samples(const void *first, const void *second)
{
    const profr_sample *a = first, *b = second;
    if (a->amount != b->amount)
        return a->amount > b->amount ? -1 : 1;
    return (a->facts->rank > b->facts->rank) - (a->facts->rank < b->facts->rank);
}

static double mean_of(const profr_total *total)
{
    return total->moments.ranks ? profr_moments_mean(&total->moments) : -1;
}

static int compare_totals(const void *first, const void *second)
{
    const profr_total *a = first, *b = second;
    if (mean_of(a) != mean_of(b))
        return mean_of(a) > mean_of(b) ? -1 : 1;
    return a->host ? strverscmp(a->host, b->host)
                   : (a->thread > b->thread) - (a->thread < b->thread);
}

/* Also drops the threads that never entered. */
static void sort_totals(profr_totals *totals)
{
    size_t kept = 0;
    for (size_t i = 0; i < totals->count; i++)
        if (totals->items[i].moments.ranks || totals->items[i].moments.flags)
            totals->items[kept++] = totals->items[i];
    totals->count = kept;
    if (kept > 1)
        qsort(totals->items, kept, sizeof *totals->items, compare_totals);
}

bool profr_spread_gather(profr_spread *spread, const profr_summary *summary, uint32_t row,
                         uint32_t metric, const profr_rank_source *ranks)
{
    *spread = (profr_spread){summary, row, metric,
                             .statistic = profr_row_statistic(&summary->rows[row], metric)};
    gatherer gather = {.spread = spread};
    bool visited = ranks->visit(ranks, add_rank, &gather);
    if (gather.thread_values.summary)
        profr_rank_values_free(&gather.thread_values);
    if (!visited)
        return false;
    if (spread->samples.count == 0 || spread->samples.count != spread->statistic->ranks) {
        profr_message("the rank files have changed since they were first read; try again");
        return false;
    }
    if (!add_hosts(spread))
        return false;
    qsort(spread->samples.items, spread->samples.count, sizeof(profr_sample), compare_samples);
    sort_totals(&spread->hosts);
    sort_totals(&spread->threads);
    return true;
}

void profr_spread_free(profr_spread *spread)
{
    free(spread->samples.items);
    free(spread->hosts.items);
    free(spread->threads.items);
}

double profr_spread_quantile(const profr_spread *spread, double fraction)
{
    double place = (1 - fraction) * (double)(spread->samples.count - 1);
    size_t above = (size_t)place, below = above + (above + 1 < spread->samples.count);
    const profr_sample *samples = spread->samples.items;
    return (double)samples[above].amount -
           (place - (double)above) * (double)(samples[above].amount - samples[below].amount);
}

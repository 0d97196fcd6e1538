#include "profile/findings/findings.h"

#include "profile/efficiency.h"
#include "profile/findings/inquiry.h"

#include <stdlib.h>

void profr_inquiry_add(profr_inquiry *inquiry, profr_lead lead)
{
    size_t place = inquiry->lead_count;
    for (; place > 0 && inquiry->leads[place - 1].stake < lead.stake; place--)
        if (place < PROFR_MOST_FINDINGS)
            inquiry->leads[place] = inquiry->leads[place - 1];
    if (place < PROFR_MOST_FINDINGS)
        inquiry->leads[place] = lead;
    inquiry->lead_count += inquiry->lead_count < PROFR_MOST_FINDINGS;
}

static int compare_to_facts(const void *rank, const void *facts)
{
    uint32_t wanted = *(const uint32_t *)rank, found = ((const profr_facts *)facts)->rank;
    return (wanted > found) - (wanted < found);
}

size_t profr_inquiry_position(const profr_inquiry *inquiry, uint32_t rank)
{
    const profr_summary *summary = inquiry->summary;
    const profr_facts *facts =
        bsearch(&rank, summary->ranks, summary->rank_count, sizeof *facts, compare_to_facts);
    return facts ? (size_t)(facts - summary->ranks) : 0;
}

static void inquire(profr_inquiry *inquiry)
{
    const profr_summary *summary = inquiry->summary;
    const profr_statistic *work = profr_row_statistic(&summary->rows[0], inquiry->work);
    if (work) {
        inquiry->unexplained = inquiry->run - work->mean;
        for (size_t i = 0; i < summary->rank_count; i++)
            inquiry->suspects[i].surplus = (double)summary->ranks[i].work_ns - work->mean;
    }
    profr_inquire_noise(inquiry);
    profr_inquire_hosts(inquiry);
    profr_inquire_threads(inquiry);
    if (summary->rank_count < 2)
        return;
    if (work) {
        profr_inquire_imbalance(inquiry);
        profr_inquire_communication(inquiry);
    } else {
        profr_inquire_wall_time(inquiry);
    }
}

static bool put_into_words(profr_inquiry *inquiry, const profr_lead *lead, profr_summary *summary)
{
    inquiry->sentence.length = 0;
    lead->say(inquiry, lead);
    const char *sentence = profr_sink_string(&inquiry->sentence);
    const char *text = profr_arena_text(&summary->arena, sentence, strlen(sentence));
    return text &&
           PROFR_APPEND(summary->findings, (profr_remark){lead->kind, text, lead->row, lead->rank});
}

/* Each search sets rows against each other, so one estimate taints them all. */
static bool has_estimates(const profr_summary *summary, uint32_t metric)
{
    for (size_t i = 0; metric != PROFR_NONE && i < summary->row_count; i++) {
        const profr_statistic *statistic = profr_row_statistic(&summary->rows[i], metric);
        if (statistic ? statistic->estimated : i == 0)
            return true;
    }
    return false;
}

void profr_findings_make(profr_summary *summary)
{
    const profr_statistic *wall = profr_row_statistic(&summary->rows[0], PROFR_WALL);
    uint32_t work = profr_work_metric(summary);
    if (!wall || has_estimates(summary, PROFR_WALL) || has_estimates(summary, work))
        return;
    profr_inquiry inquiry = {
        .summary = summary,
        .work = work,
        .mpi = work == PROFR_NONE ? PROFR_NONE : profr_summary_find_metric(summary, "mpi"),
        .run = (double)wall->max,
        .sentence = profr_sink_to_memory(),
    };
    inquiry.suspects = PROFR_NEW(&inquiry.arena, profr_suspect, summary->rank_count);
    if (inquiry.suspects)
        inquire(&inquiry);
    bool whole = !inquiry.arena.failed;
    for (size_t i = 0; whole && i < inquiry.lead_count; i++)
        whole = put_into_words(&inquiry, &inquiry.leads[i], summary);
    summary->arena.failed |= profr_sink_close(&inquiry.sentence) != 0 || !whole;
    profr_arena_free(&inquiry.arena);
}

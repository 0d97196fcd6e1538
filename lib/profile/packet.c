#include "profile/packet.h"

profr_run profr_code_run(profr_coder *coder, profr_run run)
{
    run.id = profr_code_text(coder, run.id);
    run.program = profr_code_optional_text(coder, run.program);
    run.start_time = profr_code_optional_text(coder, run.start_time);
    run.ranks = profr_code_small(coder, run.ranks);
    return run;
}

profr_rank_set profr_code_rank_set(profr_coder *coder, profr_rank_set ranks)
{
    ranks.count = profr_code_small(coder, ranks.count);
    ranks.lowest = profr_code_small(coder, ranks.lowest);
    return ranks;
}

profr_facts profr_code_facts(profr_coder *coder, profr_facts facts)
{
    facts.rank = profr_code_small(coder, facts.rank);
    for (size_t i = 0; i < profr_fact_field_count; i++) {
        const profr_fact_field *field = &profr_fact_fields[i];
        if (field->is_text) {
            const char **text = profr_fact_text(&facts, field);
            *text = profr_code_optional_text(coder, *text);
        } else {
            uint64_t *number = profr_fact_number(&facts, field);
            *number = profr_code_number(coder, *number);
        }
    }
    coder->failed |= !facts.status;
    return facts;
}

profr_packet_metric profr_code_metric(profr_coder *coder, profr_packet_metric metric)
{
    metric.name = profr_code_text(coder, metric.name);
    metric.source = (profr_source)profr_code_at_most(coder, metric.source, PROFR_SOURCES - 1);
    metric.able = profr_code_rank_set(coder, metric.able);
    return metric;
}

profr_note profr_code_note(profr_coder *coder, profr_note note)
{
    note.key = profr_code_text(coder, note.key);
    note.subject = profr_code_text(coder, note.subject);
    note.text = profr_code_text(coder, note.text);
    note.ranks = profr_code_rank_set(coder, note.ranks);
    note.count = profr_code_number(coder, note.count);
    note.path = profr_code_small(coder, note.path);
    return note;
}

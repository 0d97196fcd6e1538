#include "format/facts_write.h"

void profr_run_write(profr_json *json, const profr_run *run)
{
    profr_json_break(json);
    profr_json_begin_object(json, "run");
    profr_json_string(json, "id", run->id);
    profr_json_integer(json, "ranks", run->ranks);
    if (run->program)
        profr_json_string(json, "program", run->program);
    if (run->start_time)
        profr_json_string(json, "start_time", run->start_time);
    profr_json_end_object(json);
}

void profr_facts_write(profr_json *json, const profr_facts *facts, bool for_rank_file)
{
    profr_json_integer(json, "rank", facts->rank);
    for (size_t i = 0; i < profr_fact_field_count; i++) {
        const profr_fact_field *field = &profr_fact_fields[i];
        if (for_rank_file && !field->in_rank_file)
            continue;
        if (field->is_text) {
            if (*profr_fact_text(facts, field))
                profr_json_string(json, field->key, *profr_fact_text(facts, field));
        } else {
            const uint64_t *number = profr_fact_number(facts, field);
            if (*number || number == &facts->elapsed_ns)
                profr_json_integer(json, field->key, *number);
        }
    }
}

void profr_metadata_write(profr_json *json, const profr_metadatum *metadata, size_t count)
{
    profr_json_break(json);
    profr_json_begin_object(json, "metadata");
    for (size_t i = 0; i < count; i++)
        profr_json_string(json, metadata[i].key, metadata[i].value);
    profr_json_end_object(json);
}

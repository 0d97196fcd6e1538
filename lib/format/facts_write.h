/* A rank's facts, which rank files and summaries spell alike. */
#ifndef PROFR_FORMAT_FACTS_WRITE_H
#define PROFR_FORMAT_FACTS_WRITE_H

#include "base/json.h"
#include "profile/facts.h"

/* Writes the member "run" of a rank's own files. Async-signal-safe. */
void profr_run_write(profr_json *json, const profr_run *run);

/* Writes those that are known as members of the open object. Async-signal-safe. */
void profr_facts_write(profr_json *json, const profr_facts *facts, bool for_rank_file);

/* Writes the member "metadata". Async-signal-safe. */
void profr_metadata_write(profr_json *json, const profr_metadatum *metadata, size_t count);

#endif

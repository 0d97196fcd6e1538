/* Which of the profiles found belong in the summary: one run's, and one for each rank. */
#ifndef PROFR_TOOL_ROSTER_H
#define PROFR_TOOL_ROSTER_H

#include "inputs.h"

#include "base/index.h"
#include "profile/rank.h"

typedef struct {
    uint64_t elapsed_ns;
    uint32_t file, position; /* among the inputs, and among that file's documents */
    uint32_t run, rank;
    uint32_t best; /* in the first entry of a run and rank: their best entry so far */
    bool complete;
    bool presumed; /* it seemed to belong when it was found */
    bool chosen;
} profr_roster_entry;

typedef struct {
    const char *id;
    uint32_t ranks, first_file;
    double started;
} profr_roster_run;

/* All zeros is an empty roster. */
typedef struct {
    PROFR_ARRAY(profr_roster_entry) entries; /* in the order found */
    PROFR_ARRAY(profr_roster_run) runs;
    profr_index run_index;
    profr_index firsts; /* the first entry of each run and rank */
    uint32_t chosen_run;
    size_t duplicates; /* profiles left out although no better one was there */
    profr_arena arena;
} profr_roster;

/* NULL when memory is short. The entry is valid until the next is added. */
const profr_roster_entry *profr_roster_add(profr_roster *roster, const profr_rank *rank,
                                           double started, uint32_t file, uint32_t position);

/* Sets `chosen` in the entries, of which there must be some, and says what it leaves out. False,
 * after a message, if they come from several runs and nothing tells which is meant. */
bool profr_roster_settle(profr_roster *roster, const profr_inputs *inputs);

bool profr_roster_is_chosen_run(const profr_roster *roster, const profr_run *run);
void profr_roster_free(profr_roster *roster);

#endif

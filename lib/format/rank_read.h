/* Reading a rank file, or a line of ranks.jsonl. */
#ifndef PROFR_FORMAT_RANK_READ_H
#define PROFR_FORMAT_RANK_READ_H

#include "base/arena.h"
#include "base/message.h"
#include "profile/rank.h"

struct cJSON;

/* Checks everything that a profr_rank promises. The rank borrows from the document and the arena.
 * `started` orders runs: it is larger for a later one, and NAN if the file does not say. */
bool profr_rank_read(const struct cJSON *document, profr_arena *arena, profr_rank *rank,
                     double *started, profr_error *error);

#endif

/* Writing a rank file. */
#ifndef PROFR_FORMAT_RANK_WRITE_H
#define PROFR_FORMAT_RANK_WRITE_H

#include "base/sink.h"
#include "profile/rank.h"

#define PROFR_RANK_FORMAT "profreduce-rank"
enum { PROFR_RANK_VERSION = 1 };

/* On one line for ranks.jsonl, else on a line per region. Async-signal-safe. */
void profr_rank_write(profr_sink *sink, const profr_rank *rank, bool single_line);

#endif

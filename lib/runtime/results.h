/* What the user gets at the end of a report, from one rank alone. */
#ifndef PROFR_RUNTIME_RESULTS_H
#define PROFR_RUNTIME_RESULTS_H

#include "reduce/reduction.h"
#include "runtime/session.h"

/* Prints the table, writes the summaries and says where the files are. `merge` may be NULL. */
void profr_results_show(profr_session *session, profr_merge *merge, profr_write_failures failures);

/* Where there is no summary: one line with the reason, and the command that makes one from the
 * rank files. `write_error` is this rank's. Async-signal-safe without one. */
void profr_results_refer(const profr_session *session, const char *reason, int write_error);

#endif

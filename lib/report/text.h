/* The report that people read. */
#ifndef PROFR_REPORT_TEXT_H
#define PROFR_REPORT_TEXT_H

#include "profile/summary.h"

/* What summary.txt holds: every region, and no colour. */
void profr_report_text(profr_sink *sink, const profr_summary *summary);

/* What a job prints: without the regions whose maximum is under 0.1% of the run, and in colour if
 * the sink is a terminal and NO_COLOR is not set. */
void profr_report_brief(profr_sink *sink, const profr_summary *summary);

#endif

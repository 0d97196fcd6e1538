/* Writing summary.json. */
#ifndef PROFR_FORMAT_SUMMARY_WRITE_H
#define PROFR_FORMAT_SUMMARY_WRITE_H

#include "profile/summary.h"

#define PROFR_SUMMARY_FORMAT "profreduce-summary"
enum { PROFR_SUMMARY_VERSION = 1 };

void profr_summary_write(profr_sink *sink, const profr_summary *summary);

#endif

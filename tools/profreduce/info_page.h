/* The layout of `profreduce info`, and its part on events. */
#ifndef PROFR_TOOL_INFO_PAGE_H
#define PROFR_TOOL_INFO_PAGE_H

#include "base/sink.h"
#include "runtime/settings.h"

/* A label, and beside it `text`, wrapped at spaces and with anything unprintable escaped. */
void profr_info_entry(profr_sink *sink, const char *label, const char *text);

/* Tries each event by starting it, those that the user has `asked` for included. */
void profr_info_events(profr_sink *sink, profr_list asked);

#endif

/* A line on a terminal that says how far the reading has come. */
#ifndef PROFR_TOOL_PROGRESS_H
#define PROFR_TOOL_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool on_terminal, shown;
} profr_progress;

profr_progress profr_progress_begin(void);
void profr_progress_show(profr_progress *progress, size_t ranks_read, size_t ranks);

/* Before a message or the report. */
void profr_progress_clear(profr_progress *progress);

#endif

/* What went wrong on this rank during a run. Nothing is printed here: warnings travel with the
 * profile, so that the job shows each one once however many ranks and threads met it. */
#ifndef PROFR_BASE_WARNINGS_H
#define PROFR_BASE_WARNINGS_H

#include <stdatomic.h>
#include <stdint.h>

typedef struct profr_logged_warning {
    const struct profr_logged_warning *next;
    const char *kind, *subject, *text;
    const void *region;
    _Atomic uint64_t count;
} profr_logged_warning;

/* Counts `count` occurrences, from any thread. One warning stands for all of the same kind and
 * subject, and keeps the first one's text and region. `kind` is a literal; `subject` tells apart
 * the few that must each be shown, such as event names, and is otherwise ""; `region` is the
 * profr_place concerned, or NULL. The text is a sentence that gives the cause and the cure.
 *
 * Kinds that end in "_unavailable" say that something the user asked for is not happening, and are
 * printed even when the table is not. */
void profr_warn(const char *kind, const char *subject, const void *region, uint64_t count,
                const char *format, ...) __attribute__((format(printf, 5, 6)));

/* The newest first. Async-signal-safe. */
const profr_logged_warning *profr_warnings(void);

/* Starts a new run's list. */
void profr_warnings_clear(void);

#endif

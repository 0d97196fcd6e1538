#include "base/warnings.h"

#include "base/arena.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_TEXT = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Never freed: a thread that outlives a run may still be counting. */
static profr_arena storage;
static profr_logged_warning *_Atomic newest;

static profr_logged_warning *find(const char *kind, const char *subject)
{
    const profr_logged_warning *warning = newest;
    while (warning && (strcmp(warning->kind, kind) != 0 || strcmp(warning->subject, subject) != 0))
        warning = warning->next;
    return (profr_logged_warning *)warning;
}

static profr_logged_warning *add(const char *kind, const char *subject, const void *region,
                                 const char *text)
{
    profr_logged_warning *warning = PROFR_NEW(&storage, profr_logged_warning, 1);
    if (!warning)
        return NULL;
    warning->next = newest;
    warning->kind = kind;
    warning->subject = profr_arena_text(&storage, subject, strlen(subject));
    warning->text = profr_arena_text(&storage, text, strlen(text));
    warning->region = region;
    if (!warning->subject || !warning->text)
        return NULL;
    newest = warning;
    return warning;
}

void profr_warn(const char *kind, const char *subject, const void *region, uint64_t count,
                const char *format, ...)
{
    profr_logged_warning *warning = find(kind, subject);
    if (!warning) {
        char text[LONGEST_TEXT];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        pthread_mutex_lock(&lock);
        warning = find(kind, subject);
        if (!warning)
            warning = add(kind, subject, region, text);
        pthread_mutex_unlock(&lock);
    }
    if (warning)
        atomic_fetch_add_explicit(&warning->count, count, memory_order_relaxed);
}

const profr_logged_warning *profr_warnings(void)
{
    return newest;
}

void profr_warnings_clear(void)
{
    newest = NULL;
}

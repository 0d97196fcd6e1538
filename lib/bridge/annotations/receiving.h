/* The core's side of libprofreduce_annotations. What is exported here is for that library alone. */
#ifndef PROFR_BRIDGE_ANNOTATIONS_RECEIVING_H
#define PROFR_BRIDGE_ANNOTATIONS_RECEIVING_H

#include <profreduce/prof.h>

#include <stdbool.h>
#include <string.h>

#define PROFR_RECEIVER "libprofreduce_annotations.so"

/* Whether a path, which may be NULL, is that library's. */
static inline bool profr_is_receiver(const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return path && strcmp(slash ? slash + 1 : path, PROFR_RECEIVER) == 0;
}

/* True while this thread receives a range or forwards a region. Neither may lead to the other, or
 * a tool that echoes its input would never stop. */
extern _Thread_local bool profr_relaying __attribute__((tls_model("initial-exec")));

/* Starts a region for another interface's range, and a run for the first one. profr_stop_scope
 * ends it. Never collective. */
PROFR_API profr_scope profr_receive(const char *name);

/* Warns that ranges with a start and an end are left out from here on. */
PROFR_API void profr_receive_overlap(void);

#endif

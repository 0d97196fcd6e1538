/* How `record` tells a higher layer of each recorded start and stop, on the region's thread. */
#ifndef PROFR_RECORD_OBSERVER_H
#define PROFR_RECORD_OBSERVER_H

/* Calls always nest properly. `name` is the same pointer for the same text, and stays valid. */
typedef struct {
    unsigned (*started)(const char *name);
    /* `token` is what `started` returned for this call. */
    void (*stopped)(const char *name, unsigned token);
} profr_observer;

#endif

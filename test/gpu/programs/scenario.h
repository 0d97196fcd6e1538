/* A test program is a table of scenarios; its argument names the one to run, after PROF_INIT. */
#ifndef PROFR_TEST_GPU_PROGRAMS_SCENARIO_H
#define PROFR_TEST_GPU_PROGRAMS_SCENARIO_H

#include "gpu/doubles/double.h"

#include <profreduce/prof.h>

typedef struct {
    const char *name;
    void (*run)(void);
} scenario;

#define SCENARIO(function)                                                                         \
    {                                                                                              \
#function, function                                                                        \
    }

/* Ends with a NULL name. */
extern const scenario scenarios[];

/* Runs `body` on `count` threads at once, passing each its number. */
void on_threads(int count, void (*body)(int number));

#endif

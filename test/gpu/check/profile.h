/* Finds figures in summary.json by their spelling, since the machine may have no JSON library. */
#ifndef PROFR_TEST_GPU_CHECK_PROFILE_H
#define PROFR_TEST_GPU_CHECK_PROFILE_H

#include <stdbool.h>

/* Reads the summary of the newest run under PROF_OUTPUT, or ends the process with a failure. */
void read_profile(void);

/* A metric of a top-level region, or of the whole run for "". NAN if it is absent or estimated. */
double exact(const char *region, const char *metric);
bool profile_has(const char *text);
bool has_gpu_warning(void);

#endif

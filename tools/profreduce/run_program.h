/* What a program's file says about whether a preloaded library can reach its MPI calls. */
#ifndef PROFR_TOOL_RUN_PROGRAM_H
#define PROFR_TOOL_RUN_PROGRAM_H

#include "base/message.h"

/* `name` is looked for as a shell would. True also where nothing can be told, as of a script. */
bool profr_run_can_intercept(const char *name, profr_error *obstacle);

#endif

/* The variables by which `profreduce run` gets the library into a program. */
#ifndef PROFR_TOOL_RUN_ENVIRONMENT_H
#define PROFR_TOOL_RUN_ENVIRONMENT_H

#include "base/arena.h"
#include "base/message.h"

/* Sets them in this process, keeping what they held. */
bool profr_run_prepare_environment(profr_arena *arena, profr_error *error);

#endif

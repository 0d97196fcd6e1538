/* Each header here puts one timing library behind the same four macros:
 *
 *   TOOL_BEGIN                        once, before any region
 *   TOOL_START(name), TOOL_STOP(name) a region
 *   TOOL_SUMMARISE                    reduces across MPI ranks and prints, where the tool can
 */
#include <profreduce/prof.h>

#define TOOL_BEGIN PROF_INIT
#define TOOL_START(name) PROF_START(name)
#define TOOL_STOP(name) PROF_STOP(name)
#define TOOL_SUMMARISE PROF_FINALIZE

/* A drop-in for the profiler.h of codes from the K computer and Fugaku, such as RIKEN's QWS. Make
 * yours hold only
 *
 *     #include <profreduce/compat/profiler.h>
 *
 * In that dialect each macro brings its own semicolon, so `if (flag) { PROF_START("x") }` compiles.
 * The macros of prof.h that are not named here stay as they are.
 */
#ifndef PROFREDUCE_COMPAT_PROFILER_H
#define PROFREDUCE_COMPAT_PROFILER_H

#include <profreduce/prof.h>

#undef PROF_INIT
#undef PROF_FINALIZE
#undef PROF_START
#undef PROF_STOP

#define PROF_INIT PROFR_CALL_(profr_init());
#define PROF_FINALIZE PROFR_CALL_(profr_finalize());

/* A region on the calling thread. */
#define PROF_START(name) PROFR_MARK_(profr_start, name);
#define PROF_STOP(name) PROFR_MARK_(profr_stop, name);

/* The same, as every thread of a parallel section writes it. */
#define PROF_START_SRL(name) PROF_START(name)
#define PROF_STOP_SRL(name) PROF_STOP(name)

/* A region called "all". */
#define PROF_START_ALL PROF_START("all")
#define PROF_STOP_ALL PROF_STOP("all")

#endif

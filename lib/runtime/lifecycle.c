/* Every way in which a run starts and ends. */
#include "runtime/lifecycle.h"

#include "base/patience.h"
#include "base/warnings.h"
#include "record/mpi_calls.h"
#include "record/recorder.h"
#include "runtime/directory.h"
#include "runtime/forwarding.h"
#include "runtime/metadata.h"
#include "runtime/publish.h"
#include "runtime/results.h"
#include "runtime/save.h"
#include "runtime/signals.h"
#include "runtime/tracing.h"
#include "runtime/watcher.h"
#include "source/papi_events.h"
#include "source/process.h"
#include "source/rusage.h"
#include "source/topology.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static unsigned depth; /* of nested pairs, counted even where there is no run */
static profr_session *_Atomic active;
static bool is_forked_child;
static _Atomic bool aborted;
static enum { NEVER_HELD, HELD_ALONE, HELD_WITH_MPI, RELEASED } hold; /* by `profreduce run` */
static uint64_t exit_began;

/* False in a forked child, and in a handler that has interrupted one of these functions. */
static bool enter(void)
{
    return !is_forked_child && pthread_mutex_lock(&lock) == 0;
}

/* Runs a step for the program, whose errno and floating-point state it must not disturb. Many
 * programs trap invalid operations, and a missing statistic is a NaN. */
static void run_unseen(void (*step)(const void *), const void *argument)
{
    int program_errno = errno;
    bool was_busy = profr_mpi_busy;
    fenv_t program_state;
    feholdexcept(&program_state);
    fesetround(FE_TONEAREST);
    profr_mpi_busy = true;
    step(argument);
    profr_mpi_busy = was_busy;
    fesetenv(&program_state);
    errno = program_errno;
}

static void serve(void (*step)(const void *), const void *argument)
{
    if (enter()) {
        run_unseen(step, argument);
        pthread_mutex_unlock(&lock);
    }
}

static bool is_held(void)
{
    return hold == HELD_ALONE || hold == HELD_WITH_MPI;
}

static const void *current_region(void)
{
    return profr_context();
}

static bool start_measuring(profr_session *session)
{
    const profr_settings *settings = &session->settings;
    profr_record_options options = {.budget = settings->budget,
                                    .skip = settings->skip.items,
                                    .skip_count = settings->skip.count,
                                    .max_regions = settings->max_regions,
                                    .trace_bytes = settings->trace_bytes};
    profr_warnings_clear();
    profr_topology_describe(&session->arena, &session->facts);
    if (settings->rusage)
        options.sources[options.source_count++] = &profr_rusage_source;
    const profr_counter_source *events =
        settings->events.count ? profr_papi_source(settings->events.items, settings->events.count)
                               : NULL;
    if (events)
        options.sources[options.source_count++] = events;
    options.observer = profr_forwarding_start(settings->forward.items, settings->forward.count,
                                              session->directory, session->facts.rank);
    profr_gpu_start(settings->gpu, current_region);
    profr_tracing_start(session);
    session->cpu_at_start_ns = profr_process_cpu_ns();
    return profr_recorder_start(&options);
}

static void start_guarding(const profr_session *session)
{
    /* Where a handler is there already, MPI_Init has none to add. */
    bool await_mpi = profr_transport_state() == PROFR_MPI_ABSENT && session->run.ranks > 1 &&
                     !profr_signals_crashes_are_handled();
    profr_save_unseal();
    if (session->settings.signals) {
        profr_signals_watch(session);
        if (!await_mpi)
            profr_signals_watch_crashes();
    }
    profr_watcher_start(session, await_mpi && session->settings.signals);
}

static void end_run(const void *status)
{
    profr_session *session = active;
    depth = 0;
    if (is_held())
        hold = RELEASED;
    if (!session)
        return;
    profr_signals_yield();
    profr_watcher_stop();
    profr_gpu_finish();
    profr_recorder_freeze();
    profr_tracing_stop(session, status);
    profr_publish_last(session, status);
    profr_tracing_finish(session);
    profr_recorder_finish();
    profr_forwarding_finish();
    profr_metadata_clear();
    /* While some rank is still running, this one must not be the first to die. */
    if (!session->messages_astray && !session->meeting_failed)
        profr_signals_release();
    profr_session_close(session);
    active = NULL;
}

static void end_with_mpi(const void *unused)
{
    (void)unused;
    if (active && active->transport)
        end_run("complete");
}

static void on_mpi_finalize(void)
{
    serve(end_with_mpi, NULL);
}

/* With MPI still running the other ranks may be anywhere, so this rank only saves itself. The run
 * stays open, in case a later exit handler ends it properly. */
static void on_process_exit(int status, void *unused)
{
    (void)unused;
    if (!is_forked_child)
        profr_signals_yield();
    profr_session *session = active;
    if (!session || aborted)
        return;
    const char *signal = profr_signals_current();
    bool alone = profr_transport_state() != PROFR_MPI_RUNNING;
    if (alone && !signal && pthread_mutex_trylock(&lock) == 0) {
        run_unseen(end_run, status == 0 ? "complete" : "exit");
        pthread_mutex_unlock(&lock);
        return;
    }
    exit_began = profr_monotonic_ns();
    profr_save_now(session, signal ? "signal" : "exit", signal);
}

/* Runs after all of the program's exit handlers. */
__attribute__((destructor)) static void on_unload(void)
{
    const profr_session *session = active;
    if (!session || !exit_began)
        return;
    profr_save_seal(NULL);
    if (session->facts.rank == 0)
        profr_results_refer(session, "the program exited before PROF_FINALIZE", 0);
    if (session->settings.signals)
        profr_signals_linger(session, exit_began);
}

/* The child has only this thread, perhaps with another's locks held, and our files are not its. */
static void on_fork_in_child(void)
{
    profr_session *session = active;
    if (!session)
        return;
    is_forked_child = true;
    active = NULL;
    profr_recorder_disown();
    profr_watcher_forget();
    profr_signals_release();
    profr_directory_release(session);
}

static void hook_process(void)
{
    on_exit(on_process_exit, NULL);
    pthread_atfork(NULL, NULL, on_fork_in_child);
}

static void begin_run(const void *comm)
{
    static pthread_once_t hooked = PTHREAD_ONCE_INIT;
    profr_session *session = profr_session_open(comm);
    if (!session)
        return;
    if (!start_measuring(session)) {
        profr_message("there is not enough memory to profile this rank");
        session->messages_astray = true;
        profr_session_close(session);
        return;
    }
    start_guarding(session);
    pthread_once(&hooked, hook_process);
    if (session->transport)
        profr_transport_at_finalize(on_mpi_finalize);
    active = session;
}

static void init(const void *comm)
{
    if (depth++ == 0 && !is_held())
        begin_run(comm);
}

static void finalize(const void *unused)
{
    (void)unused;
    if (depth > 0 && --depth == 0 && !is_held())
        end_run("complete");
}

static void report(const void *unused)
{
    (void)unused;
    profr_session *session = active;
    if (!session)
        return;
    profr_gpu_collect();
    profr_publish_so_far(session);
    /* A run that began before MPI_Init has now met the other ranks. */
    if (session->transport)
        profr_transport_at_finalize(on_mpi_finalize);
}

/* A run that began before MPI_Init becomes one that began after it. */
static void join_world(profr_session *session)
{
    profr_watcher_stop();
    profr_save_withdraw();
    profr_session_join(session);
    start_guarding(session);
    if (session->transport)
        profr_transport_at_finalize(on_mpi_finalize);
}

static void autostart(const void *unused)
{
    (void)unused;
    bool with_mpi = profr_transport_state() == PROFR_MPI_RUNNING;
    if (hold != NEVER_HELD && !(hold == HELD_ALONE && with_mpi))
        return;
    hold = with_mpi ? HELD_WITH_MPI : HELD_ALONE;
    if (!active)
        begin_run(NULL);
    else if (with_mpi && !active->transport)
        join_world(active);
}

void profr_lifecycle_autostart(void)
{
    if (getenv(PROFR_AUTOSTART))
        serve(autostart, NULL);
}

void profr_lifecycle_autostart_alone(void)
{
    if (!profr_mpi_busy && profr_transport_state() == PROFR_MPI_ABSENT)
        profr_lifecycle_autostart();
}

void profr_lifecycle_abort(void)
{
    const profr_session *session = active;
    if (!session || atomic_exchange(&aborted, true))
        return;
    /* A handler that aborts is not the cause. */
    const char *signal = profr_signals_current();
    bool saved = profr_save_now(session, signal ? "signal" : "abort", signal);
    profr_save_seal(NULL);
    if (saved && session->facts.rank == 0)
        profr_results_refer(session, "the program called MPI_Abort", 0);
}

void profr_lifecycle_init(const void *comm)
{
    serve(init, comm);
}

void profr_init(void)
{
    serve(init, NULL);
}

void profr_finalize(void)
{
    serve(finalize, NULL);
}

void profr_report(void)
{
    serve(report, NULL);
}

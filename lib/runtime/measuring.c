#include "runtime/measuring.h"

#include "base/warnings.h"
#include "record/recorder.h"
#include "runtime/directory.h"
#include "runtime/forwarding.h"
#include "runtime/metadata.h"
#include "runtime/publish.h"
#include "runtime/save.h"
#include "runtime/signals.h"
#include "runtime/tracing.h"
#include "runtime/watcher.h"
#include "source/papi_events.h"
#include "source/process.h"
#include "source/rusage.h"
#include "source/topology.h"

static const void *current_region(void)
{
    return profr_context();
}

bool profr_measuring_start(profr_session *session)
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

void profr_measuring_guard(const profr_session *session)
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

/* Before the last snapshot, which takes the warnings that these raise. */
static void stop(void)
{
    profr_signals_yield();
    profr_watcher_stop();
    profr_gpu_finish();
    profr_recorder_freeze();
    profr_forwarding_finish();
}

void profr_measuring_finish(profr_session *session, const char *status)
{
    stop();
    profr_tracing_stop(session, status);
    profr_publish_last(session, status);
    profr_tracing_finish(session);
    profr_recorder_finish();
    profr_metadata_clear();
    /* While some rank is still running, this one must not be the first to die. */
    if (!session->messages_astray && !session->unmet)
        profr_signals_release();
    profr_session_close(session);
}

void profr_measuring_discard(profr_session *session)
{
    stop();
    profr_signals_release();
    profr_recorder_finish();
    profr_save_withdraw();
    profr_session_close(session);
    profr_directory_disown(session);
}

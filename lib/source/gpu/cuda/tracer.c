#include "source/gpu/cuda/tracer.h"

#include "base/array.h"
#include "source/gpu/cuda/contexts.h"
#include "source/gpu/cuda/launches.h"
#include "source/gpu/cuda/records.h"

#include <stdlib.h>
#include <string.h>

typedef enum { IGNORED, KERNEL, OTHER_WORK, CAPTURE_BEGIN, CAPTURE_END, RESET } role;

/* By name, because each release adds variants. The first match counts. */
static const struct {
    const char *prefix;
    role role;
} families[] = {
    {"cuLaunchHostFunc", IGNORED},
    {"cuLaunchKernel", KERNEL},
    {"cuLaunchCooperativeKernel", KERNEL},
    {"cuLaunch", OTHER_WORK},
    {"cuGraphLaunch", OTHER_WORK},
    {"cuMemcpy", OTHER_WORK},
    {"cuMemset", OTHER_WORK},
    {"cuStreamBeginCapture", CAPTURE_BEGIN},
    {"cuStreamEndCapture", CAPTURE_END},
    {"cuCtxDestroy", RESET},
    {"cuDevicePrimaryCtxRelease", RESET},
    {"cuDevicePrimaryCtxReset", RESET},
};

/* Indexed by callback id, with room for a CUPTI much newer than its headers. */
static uint8_t roles[2 * CUPTI_DRIVER_TRACE_CBID_SIZE];

static CUpti_SubscriberHandle subscriber;
static atomic_int open_captures;
static atomic_bool launched_since_drain, cupti_is_gone;

static void note_launch(const CUpti_CallbackData *call)
{
    profr_launches_remember(call->correlationId, profr_host->current_region());
    if (!launched_since_drain)
        launched_since_drain = true;
}

static void end_capture(CUresult result)
{
    bool ended = result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
                 result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    /* It may have begun before the run did. */
    if (ended && atomic_fetch_sub(&open_captures, 1) <= 0)
        open_captures++;
}

static void after_call(const profr_tracer_listener *listener, role played,
                       const CUpti_CallbackData *call)
{
    CUresult result = *(const CUresult *)call->functionReturnValue;
    if (played == CAPTURE_END)
        end_capture(result);
    if (result != CUDA_SUCCESS)
        return;
    if (played == CAPTURE_BEGIN)
        open_captures++;
    if (played == KERNEL && open_captures <= 0)
        profr_records_expect_kernel();
    if ((played == KERNEL || played == OTHER_WORK) && profr_contexts_add(call->context))
        listener->first_use();
}

static void CUPTIAPI on_callback(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    const profr_tracer_listener *listener = user;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        profr_contexts_remove(((const CUpti_ResourceData *)data)->context);
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API || id >= PROFR_LENGTH(roles))
        return;
    const CUpti_CallbackData *call = data;
    role played = roles[id];
    if (call->callbackSite == CUPTI_API_EXIT)
        after_call(listener, played, call);
    else if (played == KERNEL || played == OTHER_WORK)
        note_launch(call);
    else if (played == RESET)
        listener->before_reset();
}

static role role_of(CUpti_CallbackId id)
{
    const char *name = NULL;
    if (profr_cupti.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS)
        return IGNORED;
    for (size_t i = 0; name && i < PROFR_LENGTH(families); i++)
        if (strncmp(name, families[i].prefix, strlen(families[i].prefix)) == 0)
            return families[i].role;
    return IGNORED;
}

static CUptiResult enable_callbacks(void)
{
    CUptiResult result = profr_cupti.cuptiEnableCallback(
        1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    for (CUpti_CallbackId id = 1; result == CUPTI_SUCCESS && id < PROFR_LENGTH(roles); id++) {
        roles[id] = role_of(id);
        if (roles[id] != IGNORED)
            result = profr_cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
    }
    return result;
}

static bool explain(CUptiResult result, profr_error *error)
{
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return profr_fail(error, "another profiler or debugger holds CUPTI");
    const char *name = NULL;
    profr_cupti.cuptiGetResultString(result, &name);
    return profr_fail(error, "CUPTI does not start (%s)", name ? name : "unknown error");
}

/* Runs just before CUPTI's own destructors. A run that ends at exit may end after them. */
static void let_go_of_cupti(void)
{
    cupti_is_gone = true;
}

bool profr_tracer_start(const profr_tracer_listener *listener, profr_error *error)
{
    static bool watches_exit;
    if (cupti_is_gone)
        return profr_fail(error, "the program is exiting");
    if (!profr_cupti_load(error))
        return false;
    profr_contexts_clear();
    open_captures = 0;
    CUptiResult result = profr_cupti.cuptiSubscribe(&subscriber, on_callback, (void *)listener);
    if (result != CUPTI_SUCCESS)
        return explain(result, error);
    /* In this order, so that no record precedes its launch's callback. */
    result = enable_callbacks();
    if (result == CUPTI_SUCCESS)
        result = profr_records_enable();
    if (result != CUPTI_SUCCESS) {
        profr_cupti.cuptiUnsubscribe(subscriber);
        return explain(result, error);
    }
    if (!watches_exit)
        watches_exit = atexit(let_go_of_cupti) == 0;
    return true;
}

void profr_tracer_collect(void)
{
    if (!cupti_is_gone)
        profr_records_collect();
}

void profr_tracer_drain(struct timespec deadline)
{
    if (cupti_is_gone)
        return;
    /* Synchronising would ruin a capture that another thread is making. */
    if (atomic_exchange(&launched_since_drain, false) && open_captures <= 0)
        profr_contexts_synchronize(deadline);
    profr_records_flush();
}

void profr_tracer_stop(bool driver_is_down)
{
    if (!driver_is_down && !cupti_is_gone) {
        profr_cupti.cuptiUnsubscribe(subscriber);
        profr_records_disable();
        /* Another thread may have launched more, which must not turn up in the next run. */
        profr_records_flush();
    } else if (launched_since_drain) {
        profr_host->lose(PROFR_GPU_TRACED_METRICS);
        profr_host->warn("gpu_dropped", "exit", NULL, 1,
                         "GPU work that an exit handler launched is left out; launch it before "
                         "the program exits.");
        return;
    }
    profr_records_end_run();
}

#include "source/papi/probe.h"

#include "base/file.h"
#include "source/papi/names.h"
#include "source/papi/set.h"

#include <papi.h>
#include <string.h>

static int start_once(profr_papi_life life, int code)
{
    profr_papi_set set = {.life = life};
    int status = profr_papi_set_start(&set, &code, 1);
    if (status != PAPI_OK)
        return status;
    long long value;
    status = PAPI_read(set.handle, &value);
    profr_papi_set_stop(&set, &code, 1);
    return status;
}

static bool has_hardware_counters(profr_papi_life life)
{
    int code;
    return PAPI_event_name_to_code("perf::CYCLES", &code) == PAPI_OK &&
           start_once(life, code) == PAPI_OK;
}

static bool fail_as_denied(const char *name, profr_error *why)
{
    char level[16];
    bool known =
        profr_file_first_line("/proc/sys/kernel/perf_event_paranoid", level, sizeof level) == 0;
    bool in_kernel = profr_papi_is_kernel_event(name) || strstr(name, ":k=1");
    return profr_fail(why,
                      "the kernel denies it (perf_event_paranoid is %s); it needs `sysctl "
                      "kernel.perf_event_paranoid=%d` or CAP_PERFMON, and a container must allow "
                      "perf_event_open",
                      known ? level : "unknown", in_kernel ? 1 : 2);
}

static bool explain(profr_papi_life life, const char *name, int status, profr_error *why)
{
    if (status == PAPI_EPERM)
        return fail_as_denied(name, why);
    if (status != PAPI_ENOEVNT && status != PAPI_ENOSUPP)
        return profr_fail(why, "PAPI cannot start it (%s); `profreduce info` lists those it can",
                          PAPI_strerror(status));
    if (!has_hardware_counters(life))
        return profr_fail(why, "this machine offers no hardware counters, like most virtual "
                               "machines; enable its virtual PMU, or use software events such as "
                               "perf::TASK-CLOCK");
    return profr_fail(why,
                      "this processor does not count it; `profreduce info` lists what it does");
}

bool profr_papi_try(const char *name, profr_error *why)
{
    profr_papi_life life = profr_papi_begin(why);
    if (!life)
        return false;
    int code, status = profr_papi_enter(life);
    if (status != PAPI_OK)
        return profr_fail(why, "PAPI cannot take this thread (error %d)", status);
    bool starts = profr_papi_resolve(name, &code, why);
    if (starts && (status = start_once(life, code)) != PAPI_OK)
        starts = explain(life, name, status, why);
    profr_papi_leave();
    return starts;
}

void profr_papi_each_preset(void (*visit)(const char *name, void *context), void *context)
{
    profr_error ignored;
    if (!profr_papi_begin(&ignored))
        return;
    int code = PAPI_PRESET_MASK;
    char name[PAPI_MAX_STR_LEN];
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        if (PAPI_query_event(code) == PAPI_OK && PAPI_event_code_to_name(code, name) == PAPI_OK)
            visit(name, context);
}

#include "bridge/pmpi/requests.h"

#include "bridge/pmpi/timing.h"

#include <stdlib.h>

enum { USUAL_REQUESTS = 64 };

typedef struct {
    MPI_Request handle;
    uint64_t bytes;
} starting;

uint64_t profr_pmpi_sends_at_start(MPI_Request request, uint64_t bytes)
{
    profr_pmpi_forget(&profr_pmpi_requests, (uintptr_t)request);
    if (bytes)
        profr_pmpi_remember(&profr_pmpi_requests, (uintptr_t)request,
                            (profr_pmpi_fact){.bytes = bytes});
    return 0;
}

static inline starting before_start(MPI_Request request)
{
    const profr_pmpi_entry *known = profr_pmpi_find(&profr_pmpi_requests, (uintptr_t)request);
    return (starting){request, known ? known->fact.bytes : 0};
}

/* Open MPI swaps a request for a new one if its last message has not left yet. */
static inline uint64_t after_start(starting before, MPI_Request request)
{
    if (request != before.handle)
        profr_pmpi_sends_at_start(request, before.bytes);
    return before.bytes;
}

/* What TIMED makes, for calls that also have work to do beforehand. */
typedef struct {
    profr_place *shortcut;
    profr_mpi_call call;
} timing;

/* False for a call that is not to be timed. */
SHORTCUT bool begin(timing *time, profr_site *site, const char *name)
{
    *time =
        (timing){.shortcut = profr_mpi_shortcut_enter(PROFR_ACQUIRE(profr_pmpi_called->region))};
    if (time->shortcut)
        return true;
    if (profr_mpi_is_nested())
        return false;
    time->call = profr_pmpi_enter(site, name);
    return true;
}

SHORTCUT void end(timing time, uint64_t bytes)
{
    if (time.shortcut)
        profr_mpi_shortcut_leave(time.shortcut, bytes);
    else
        profr_mpi_leave(time.call, bytes);
}

static int start(MPI_Request *request)
{
    static profr_site site;
    __typeof__(&MPI_Start) next = NEXT(Start);
    timing time;
    if (!request || !begin(&time, &site, "MPI_Start"))
        return next(request);
    starting before = before_start(*request);
    int result = next(request);
    end(time, result == MPI_SUCCESS ? after_start(before, *request) : 0);
    return result;
}

static int start_all(int n, MPI_Request *requests)
{
    static profr_site site;
    __typeof__(&MPI_Startall) next = NEXT(Startall);
    timing time;
    if (!requests || !begin(&time, &site, "MPI_Startall"))
        return next(n, requests);
    starting usual[USUAL_REQUESTS];
    starting *before = n <= USUAL_REQUESTS ? usual : malloc((size_t)n * sizeof *before);
    for (int i = 0; before && i < n; i++)
        before[i] = before_start(requests[i]);
    int result = next(n, requests);
    uint64_t bytes = 0;
    for (int i = 0; result == MPI_SUCCESS && i < n; i++)
        bytes += after_start(before ? before[i] : before_start(requests[i]), requests[i]);
    if (before != usual)
        free(before);
    end(time, bytes);
    return result;
}

BOTH_NAMES(Start, start, request)
BOTH_NAMES(Startall, start_all, n, requests)

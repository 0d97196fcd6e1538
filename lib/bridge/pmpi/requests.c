#include "bridge/pmpi/requests.h"

#include "bridge/pmpi/bytes.h"
#include "bridge/pmpi/next.h"
#include "record/mpi_shortcut.h"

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

INLINE starting before_start(MPI_Request request)
{
    const profr_pmpi_entry *known = profr_pmpi_find(&profr_pmpi_requests, (uintptr_t)request);
    return (starting){request, known ? known->fact.bytes : 0};
}

/* Open MPI swaps a request for a new one if its last message has not left yet. */
INLINE uint64_t after_start(starting before, MPI_Request request)
{
    if (request != before.handle)
        profr_pmpi_sends_at_start(request, before.bytes);
    return before.bytes;
}

INLINE int start(int (*next)(MPI_Request *), MPI_Request *request)
{
    static profr_site site = PROFR_MPI_SITE;
    if (profr_mpi_busy || !request)
        return next(request);
    profr_place *place = profr_mpi_shortcut_enter(&site);
    profr_mpi_call call = place ? (profr_mpi_call){0} : profr_mpi_enter(&site, "MPI_Start");
    starting before = before_start(*request);
    int result = next(request);
    uint64_t bytes = result == MPI_SUCCESS ? after_start(before, *request) : 0;
    if (place)
        profr_mpi_shortcut_leave(place, bytes);
    else
        profr_mpi_leave(call, bytes);
    return result;
}

static int start_all(int (*next)(int, MPI_Request *), int n, MPI_Request *requests)
{
    static profr_site site = PROFR_MPI_SITE;
    if (profr_mpi_busy || !requests)
        return next(n, requests);
    profr_mpi_call call = profr_mpi_enter(&site, "MPI_Startall");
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
    profr_mpi_leave(call, bytes);
    return result;
}

BOTH_NAMES(Start, start, request)
BOTH_NAMES(Startall, start_all, n, requests)

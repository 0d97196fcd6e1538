#include "bridge/pmpi/next.h"

#include "record/mpi_shortcut.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

profr_pmpi_function profr_pmpi_look_up(const char *symbol)
{
    int program_errno = errno;
    void *address = dlsym(RTLD_NEXT, symbol);
    profr_pmpi_function function;
    memcpy(&function, &address, sizeof function);
    errno = program_errno;
    return function;
}

profr_pmpi_function profr_pmpi_find_next(profr_pmpi_function _Atomic *slot, const char *symbol)
{
    profr_pmpi_function function = profr_pmpi_look_up(symbol);
    profr_mpi_shortcut_ask(PROFR_VERSION);
    PROFR_RELEASE(*slot, function);
    /* Only a call that arrives shows that this library stands ahead of MPI's. */
    profr_mpi_time_calls();
    return function;
}

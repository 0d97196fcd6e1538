/* A test double of hwloc 1.11, loaded ahead of ours as an old MPI would have it. */
#include <stdlib.h>

__attribute__((visibility("default"))) unsigned hwloc_get_api_version(void)
{
    return 0x00010b06;
}

__attribute__((visibility("default"))) int hwloc_topology_init(void *topology)
{
    (void)topology;
    abort();
}

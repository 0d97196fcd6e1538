#include "source/topology.h"

void profr_topology_describe(profr_arena *arena, profr_facts *facts)
{
    (void)arena;
    (void)facts;
}

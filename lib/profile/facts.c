#include "profile/facts.h"

#include "base/array.h"

#define FIELD(name) #name, offsetof(profr_facts, name)

const profr_fact_field profr_fact_fields[] = {
    {FIELD(status), true, true},
    {FIELD(elapsed_ns), false, true},
    {FIELD(signal), true, true},
    {FIELD(host), true, true},
    {FIELD(cpu_model), true, true},
    {FIELD(device), true, true},
    {FIELD(cores), true, true},
    {FIELD(numa_nodes), true, true},
    {FIELD(packages), true, true},
    {FIELD(host_cores), false, true},
    {FIELD(thread_count), false, true},
    {FIELD(peak_rss_bytes), false, true},
    {FIELD(process_cpu_ns), false, true},
    {FIELD(overhead_ns), false, true},
    {FIELD(region_cost_ns), false, true},
    {FIELD(stopped_in), true, false},
    {FIELD(stopped_for_ns), false, false},
    {FIELD(work_ns), false, false},
};

const size_t profr_fact_field_count = PROFR_LENGTH(profr_fact_fields);

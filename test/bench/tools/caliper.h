/* Caliper, with its runtime-report. */
#include <caliper/cali-manager.h>
#include <caliper/cali.h>

static inline cali_ConfigManager *manager(void)
{
    static cali_ConfigManager instance;
    return &instance;
}

static inline void begin_caliper(void)
{
    cali_ConfigManager_new(manager());
    cali_ConfigManager_add(manager(), "runtime-report");
    require(!cali_ConfigManager_error(manager()), "Caliper did not start");
    cali_ConfigManager_start(manager());
}

#define TOOL_BEGIN begin_caliper()
#define TOOL_START(name) cali_begin_region(name)
#define TOOL_STOP(name) cali_end_region(name)
#define TOOL_SUMMARISE cali_ConfigManager_flush(manager())

/* PAPI's high-level API, with the events in PAPI_EVENTS. It has no summary across ranks. */
#include <papi.h>

#define TOOL_BEGIN ((void)0)
#define TOOL_START(name) require(PAPI_hl_region_begin(name) == PAPI_OK, "PAPI did not start")
#define TOOL_STOP(name) require(PAPI_hl_region_end(name) == PAPI_OK, "PAPI did not stop")

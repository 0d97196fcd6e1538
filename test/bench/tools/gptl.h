/* GPTL, reading the cycle counter where it can, which is faster than its default clock. */
#include <gptl.h>
#include <gptlmpi.h>

#define TOOL_BEGIN (GPTLsetutr(GPTLnanotime), require(GPTLinitialize() == 0, "GPTL did not start"))
#define TOOL_START(name) GPTLstart(name)
#define TOOL_STOP(name) GPTLstop(name)
#define TOOL_SUMMARISE require(GPTLpr_summary(MPI_COMM_WORLD) == 0, "GPTL made no summary")

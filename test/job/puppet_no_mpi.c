/* For the puppet that is not linked with MPI. */
#include "puppet.h"

#include <stddef.h>

const puppet_action puppet_mpi_actions[] = {{NULL, NULL}};

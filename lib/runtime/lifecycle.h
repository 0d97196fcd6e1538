/* The start of a run. */
#ifndef PROFR_RUNTIME_LIFECYCLE_H
#define PROFR_RUNTIME_LIFECYCLE_H

/* `comm` points to an MPI_Comm, or is NULL for the world. */
void profr_lifecycle_init(const void *comm);

#endif

#include <profreduce/prof.h>

void profr_init_handle(int fortran_comm)
{
    (void)fortran_comm;
    profr_init();
}

// A job with ranges from NVTX's C++ interface, which older toolkits lack.
#include <mpi.h>

#if __has_include(<nvtx3/nvtx3.hpp>)
#include <nvtx3/nvtx3.hpp>

struct physics {
    static constexpr const char *name = "physics";
};

struct transport {
    static constexpr const char *message = "transport";
};

static void step()
{
    NVTX3_FUNC_RANGE_IN(physics);
    const nvtx3::scoped_range_in<physics> range{
        nvtx3::registered_string_in<physics>::get<transport>()};
    const nvtx3::unique_range movable{"movable"};
    const nvtx3::scoped_range plain{L"plain"};
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++)
        step();
    MPI_Finalize();
    return 0;
}
#else
int main()
{
    return 77;
}
#endif

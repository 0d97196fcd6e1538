// A job with Kokkos regions and kernels, which prints its result and how often Kokkos fenced.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <mpi.h>

static int fences;

// Stands before the library's own, which has nothing to wait for on a CPU.
void Kokkos::fence()
{
    fences++;
}

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    Kokkos::initialize(argc, argv);
    int total = 0;
    for (int step = 0; step < 3; step++) {
        Kokkos::Profiling::pushRegion("step");
        Kokkos::parallel_for("fill", 10, [](int) {});
        Kokkos::parallel_scan("offsets", 10, [](int i, int &sum, bool) { sum += i; });
        Kokkos::parallel_reduce(
            "norm", 10, [](int i, int &sum) { sum += i; }, total);
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        Kokkos::Profiling::popRegion();
    }
    std::printf("total %d, fences %d\n", total, fences);
    Kokkos::finalize();
    MPI_Finalize();
    return 0;
}

#include <profreduce/prof.hpp>

extern "C" void kernel();

namespace flow
{
struct Solver {
    static void solve()
    {
        PROF_FUNCTION;
#pragma omp parallel num_threads(2)
        kernel();
    }
};
} // namespace flow

extern "C" void solve()
{
    flow::Solver::solve();
}

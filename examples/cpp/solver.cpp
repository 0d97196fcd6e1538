// Two multigrid-like cycles, marked by function, by level and by a name made at run time.
#include <profreduce/prof.hpp>

#include <cstdio>
#include <string>
#include <vector>

namespace grid
{

template <class Real> class Solver
{
  public:
    Real cycle(const std::string &field)
    {
        PROF_FUNCTION; // grid::Solver::cycle
        PROF_SCOPE("smooth " + field);
        for (int level = 0; level < 3; level++) {
            PROF_SCOPE_N("level", level);
            smooth(std::size_t(1) << level);
        }
        return cells[8];
    }

  private:
    void smooth(std::size_t stride)
    {
        for (std::size_t i = stride; i + stride < cells.size(); i += stride)
            cells[i] = (cells[i - stride] + cells[i + stride] + 1) / 2;
        PROF_COUNT("cells", cells.size() / stride);
    }

    std::vector<Real> cells = std::vector<Real>(1 << 20);
};

} // namespace grid

int main()
{
    PROF_INIT;
    grid::Solver<double> solver;
    for (const char *field : {"pressure", "velocity"})
        std::printf("%s: %g\n", field, solver.cycle(field));
    PROF_FINALIZE;
}

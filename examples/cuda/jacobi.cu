// Jacobi sweeps on a GPU. Nothing here synchronises for the profile's sake: "sweep" returns at once
// and "residual" does the waiting, yet each gets the device time of its own work.
//
//     nvcc jacobi.cu -o jacobi $(pkg-config --cflags --libs profreduce)
//     PROF_GPU=cuda ./jacobi
#include <profreduce/prof.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

constexpr int side = 4096;
constexpr size_t bytes = sizeof(float) * side * side;

static void check(cudaError_t error)
{
    if (error == cudaSuccess)
        return;
    std::fprintf(stderr, "jacobi: %s\n", cudaGetErrorString(error));
    std::exit(1);
}

__global__ void relax(const float *old, float *next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y, at = y * side + x;
    if (x > 0 && y > 0 && x < side - 1 && y < side - 1)
        next[at] = 0.25f * (old[at - 1] + old[at + 1] + old[at - side] + old[at + side]);
}

__global__ void add_squares(const float *old, const float *next, float *sum)
{
    int at = blockIdx.y * side + blockIdx.x * blockDim.x + threadIdx.x;
    float change = next[at] - old[at];
    if (change != 0)
        atomicAdd(sum, change * change);
}

static float *upload(const std::vector<float> &grid)
{
    PROF_SCOPE("upload");
    float *copy;
    check(cudaMalloc(&copy, bytes));
    check(cudaMemcpy(copy, grid.data(), bytes, cudaMemcpyHostToDevice));
    return copy;
}

int main()
{
    PROF_INIT;
    std::vector<float> grid(side * side);
    std::fill_n(grid.begin(), side, 1.0f);
    float *sum, residual = 0;
    check(cudaMalloc(&sum, sizeof *sum));
    float *old = upload(grid), *next = upload(grid);
    const dim3 blocks(side / 256, side);

    for (int step = 0; step < 50; step++) {
        PROF_SCOPE("step");
        PROF_START("sweep");
        for (int i = 0; i < 100; i++) {
            relax<<<blocks, 256>>>(old, next);
            std::swap(old, next);
        }
        PROF_STOP("sweep");

        PROF_START("residual");
        check(cudaMemset(sum, 0, sizeof *sum));
        add_squares<<<blocks, 256>>>(old, next, sum);
        check(cudaMemcpy(&residual, sum, sizeof residual, cudaMemcpyDeviceToHost));
        PROF_STOP("residual");
    }
    check(cudaGetLastError());
    std::printf("residual %g\n", residual);
    PROF_FINALIZE;
}

#include "kernels.h"

namespace check
{

__device__ unsigned long long nanoseconds()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

// A template in a namespace, to have a name worth demangling.
template <int Scale> __global__ void spin(unsigned long long length)
{
    unsigned long long start = nanoseconds();
    while (nanoseconds() - start < Scale * length) {
    }
}

__global__ void empty()
{
}

} // namespace check

void launch_spin(cudaStream_t stream, double seconds)
{
    check::spin<1><<<1, 1, 0, stream>>>(static_cast<unsigned long long>(seconds * 1e9));
}

void launch_empty(cudaStream_t stream)
{
    check::empty<<<1, 1, 0, stream>>>();
}

const void *spin_symbol(void)
{
    return reinterpret_cast<const void *>(check::spin<1>);
}

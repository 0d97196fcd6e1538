/* Uploads and downloads that overlap on two HIP streams. The host only queues them, so the regions'
 * wall time is small and their gpu_stream time tells how long the device took. Kernels launched in
 * a stream region are timed in the same way.
 *
 *     cc -D__HIP_PLATFORM_AMD__ pipeline.c -o pipeline -lamdhip64 \
 *         $(pkg-config --cflags --libs profreduce)
 *     PROF_GPU=hip ./pipeline
 */
#include <hip/hip_runtime_api.h>
#include <profreduce/prof.h>

#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 20, BYTES = 64 << 20 };

typedef struct {
    hipStream_t stream;
    void *host, *device;
} lane;

static void check(hipError_t error)
{
    if (error == hipSuccess)
        return;
    fprintf(stderr, "pipeline: %s\n", hipGetErrorString(error));
    exit(1);
}

static lane new_lane(void)
{
    lane made;
    check(hipStreamCreate(&made.stream));
    check(hipHostMalloc(&made.host, BYTES, hipHostMallocDefault));
    check(hipMalloc(&made.device, BYTES));
    return made;
}

int main(void)
{
    PROF_INIT;
    lane up = new_lane(), down = new_lane();
    for (int step = 0; step < STEPS; step++) {
        PROF_SCOPE("step");
        PROF_STREAM_START("upload", up.stream);
        check(hipMemcpyAsync(up.device, up.host, BYTES, hipMemcpyHostToDevice, up.stream));
        PROF_STREAM_STOP("upload", up.stream);

        PROF_STREAM_START("download", down.stream);
        check(hipMemsetAsync(down.device, step, BYTES, down.stream));
        check(hipMemcpyAsync(down.host, down.device, BYTES, hipMemcpyDeviceToHost, down.stream));
        PROF_STREAM_STOP("download", down.stream);
    }
    PROF_START("wait");
    check(hipDeviceSynchronize());
    PROF_STOP("wait");
    PROF_FINALIZE;
    return 0;
}

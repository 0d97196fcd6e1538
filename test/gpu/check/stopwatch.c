#include "check.h"

cudaStream_t new_stream(void)
{
    cudaStream_t stream = NULL;
    struct cudaFuncAttributes attributes;
    OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    /* CUDA would otherwise load it at its first launch, between a stopwatch's events. */
    OK(cudaFuncGetAttributes(&attributes, spin_symbol()));
    return stream;
}

stopwatch stopwatch_start(cudaStream_t stream)
{
    stopwatch watch = {.stream = stream};
    OK(cudaEventCreate(&watch.start));
    OK(cudaEventCreate(&watch.stop));
    OK(cudaEventRecord(watch.start, stream));
    return watch;
}

void stopwatch_stop(stopwatch *watch)
{
    OK(cudaEventRecord(watch->stop, watch->stream));
}

double stopwatch_read(const stopwatch *watch)
{
    float milliseconds = 0;
    OK(cudaEventSynchronize(watch->stop));
    OK(cudaEventElapsedTime(&milliseconds, watch->start, watch->stop));
    return milliseconds / 1e3;
}

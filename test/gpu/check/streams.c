/* Stream regions, and what they must leave undisturbed. */
#include "check.h"

#include <cuda.h>
#include <cupti_callbacks.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* Ten kernels of 10 ms, each in a stream region. Returns their time by events. */
static double run_stream_regions(const char *region, cudaStream_t stream)
{
    launch_spin(stream, 0.02);
    stopwatch watch = stopwatch_start(stream);
    for (int i = 0; i < 10; i++) {
        PROF_STREAM_START(region, stream);
        launch_spin(stream, 0.01);
        PROF_STREAM_STOP(region, stream);
    }
    stopwatch_stop(&watch);
    EXPECT(cudaStreamQuery(stream) == cudaErrorNotReady);
    return stopwatch_read(&watch);
}

static void stream_regions(void)
{
    const char *regions[] = {"own stream", "default stream", "per-thread stream"};
    double references[3];
    PROF_INIT;
    cudaStream_t streams[] = {new_stream(), NULL, cudaStreamPerThread};
    for (int i = 0; i < 3; i++)
        references[i] = run_stream_regions(regions[i], streams[i]);
    PROF_STREAM_START("destroyed stream", streams[0]);
    launch_spin(streams[0], 0.1);
    PROF_STREAM_STOP("destroyed stream", streams[0]);
    OK(cudaStreamDestroy(streams[0]));
    PROF_FINALIZE;
    read_profile();
    for (int i = 0; i < 3; i++)
        expect_close(regions[i], exact(regions[i], "gpu_stream"), references[i]);
    expect_close("destroyed stream", exact("destroyed stream", "gpu_stream"), 0.1);
    EXPECT(!has_gpu_warning());
}

static void several_devices(void)
{
    int count = 0, current = -1;
    OK(cudaGetDeviceCount(&count));
    if (count < 2)
        skip("there is only one device");
    const char *regions[] = {"device 0", "device 1"};
    double references[2];
    cudaStream_t streams[2];
    PROF_INIT;
    for (int i = 0; i < 2; i++) {
        OK(cudaSetDevice(i));
        streams[i] = new_stream();
        references[i] = run_stream_regions(regions[i], streams[i]);
    }
    PROF_STREAM_START("not current", streams[0]);
    PROF_STREAM_STOP("not current", streams[0]);
    OK(cudaGetDevice(&current));
    PROF_FINALIZE;
    read_profile();
    for (int i = 0; i < 2; i++) {
        expect_close("stream", exact(regions[i], "gpu_stream"), references[i]);
        expect_close("kernels", exact(regions[i], "gpu_kernel"), references[i]);
    }
    EXPECT(current == 1 && !has_gpu_warning());
}

/* Two contexts on one device go the same way through the plug-in as two devices. */
static void several_contexts(void)
{
    CUresult cuCtxCreate_v2(CUcontext * context, unsigned flags, CUdevice device);
    CUcontext second = NULL, current = NULL;
    PROF_INIT;
    cudaStream_t first_stream = new_stream();
    PROF_STREAM_START("first", first_stream);
    launch_spin(first_stream, 0.1);
    OK(cudaStreamSynchronize(first_stream));
    OK(LOAD("libcuda.so.1", cuCtxCreate_v2)(&second, 0, 0));
    PROF_STREAM_STOP("first", first_stream);
    OK(LOAD("libcuda.so.1", cuCtxGetCurrent)(&current));
    double reference = run_stream_regions("second", new_stream());
    PROF_FINALIZE;
    read_profile();
    expect_close("first context's kernel", exact("first", "gpu_kernel"), 0.1);
    expect_close("second context's stream", exact("second", "gpu_stream"), reference);
    EXPECT(exact("first", "gpu_stream") >= 0.1 && current == second && !has_gpu_warning());
}

static void *mark_during_capture(void *stream)
{
    for (int i = 0; i < 100; i++) {
        PROF_STREAM_START("other thread", stream);
        launch_spin(stream, 1e-4);
        PROF_STREAM_STOP("other thread", stream);
    }
    return NULL;
}

static void capture(void)
{
    cudaGraph_t graph = NULL;
    cudaStream_t captured = NULL;
    size_t nodes = 0;
    pthread_t thread;
    PROF_INIT;
    cudaStream_t other = new_stream();
    OK(cudaStreamCreate(&captured));
    PROF_STREAM_START("into capture", captured);
    OK(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    PROF_STREAM_STOP("into capture", captured);
    PROF_STREAM_START("captured", captured);
    launch_spin(captured, 1e-3);
    PROF_STREAM_STOP("captured", captured);
    PROF_STREAM_START("default stream", NULL);
    PROF_STREAM_STOP("default stream", NULL);
    OK(pthread_create(&thread, NULL, mark_during_capture, other));
    OK(pthread_join(thread, NULL));
    profr_report();
    PROF_FINALIZE;
    OK(cudaStreamEndCapture(captured, &graph));
    OK(cudaGraphGetNodes(graph, NULL, &nodes));
    read_profile();
    EXPECT(nodes == 1 && exact("other thread", "gpu_stream") >= 100 * 1e-4);
    EXPECT(isnan(exact("captured", "gpu_stream")) && isnan(exact("into capture", "gpu_stream")));
    EXPECT(profile_has("captured into a graph") && !profile_has("refused"));
}

static void last_error(void)
{
    PROF_INIT;
    cudaStream_t stream = new_stream();
    EXPECT(cudaSetDevice(-1) == cudaErrorInvalidDevice);
    PROF_STREAM_START("region", stream);
    PROF_STREAM_STOP("region", stream);
    EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
    PROF_STREAM_START("region", stream);
    launch_spin(stream, 0.01);
    PROF_STREAM_STOP("region", stream);
    PROF_FINALIZE;
    OK(cudaGetLastError());
    read_profile();
    EXPECT(exact("region", "gpu_stream") >= 0.01 && !has_gpu_warning());
}

static void creates_no_context(void)
{
    unsigned flags = 0;
    int count = 0, is_active = 1;
    PROF_INIT;
    PROF_STREAM_START("before the driver", NULL);
    PROF_STREAM_STOP("before the driver", NULL);
    EXPECT(LOAD("libcuda.so.1", cuDeviceGetCount)(&count) == CUDA_ERROR_NOT_INITIALIZED);
    OK(LOAD("libcuda.so.1", cuInit)(0));
    PROF_STREAM_START("before a context", NULL);
    PROF_STREAM_STOP("before a context", NULL);
    PROF_FINALIZE;
    OK(LOAD("libcuda.so.1", cuDevicePrimaryCtxGetState)(0, &flags, &is_active));
    read_profile();
    EXPECT(!is_active && profile_has("select the device first. (2 times)"));
}

static void CUPTIAPI ignore_callback(void *user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                     const void *data)
{
    (void)user, (void)domain, (void)id, (void)data;
}

static void cupti_is_held(void)
{
    CUpti_SubscriberHandle other = NULL;
    OK(LOAD(CUPTI_PATH, cuptiSubscribe)(&other, ignore_callback, NULL));
    PROF_INIT;
    double reference = run_stream_regions("region", new_stream());
    /* Nothing now tells the plug-in that these events are about to go. */
    PROF_STREAM_START("reset", NULL);
    launch_spin(NULL, 0.5);
    PROF_STREAM_STOP("reset", NULL);
    profr_report();
    OK(cudaDeviceReset());
    PROF_FINALIZE;
    OK(LOAD(CUPTI_PATH, cuptiUnsubscribe)(other));
    read_profile();
    expect_close("stream", exact("region", "gpu_stream"), reference);
    EXPECT(profile_has("holds CUPTI") && !profile_has("gpu_kernel"));
    EXPECT(isnan(exact("reset", "gpu_stream")) && profile_has("refused"));
}

const check stream_checks[] = {
    {"stream-regions", stream_regions},
    {"several-devices", several_devices},
    {"several-contexts", several_contexts},
    {"capture", capture},
    {"last-error", last_error},
    {"creates-no-context", creates_no_context},
    {"cupti-is-held", cupti_is_held},
    {NULL, NULL},
};

#include "source/gpu/cuda/libraries.h"

#include "base/array.h"
#include "source/gpu/loaded.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

/* The releases whose records are known to begin as we read them. CUPTI 12.0 and 12.1 give their
 * version as 18. So does 11.8, whose records will do as well. */
enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = 13, FIRST_CUPTI = 18, FIRST_UNKNOWN_CUPTI = 140000 };

struct profr_driver profr_driver;
struct profr_cupti profr_cupti;

static int driver_major;

bool profr_driver_load(profr_error *error)
{
#define DRIVER_SYMBOL(name) {#name, (void *)&profr_driver.name},
    static const profr_symbol symbols[] = {PROFR_DRIVER_FUNCTIONS(DRIVER_SYMBOL)};
    if (driver_major)
        return true;
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    if (!library)
        return profr_fail(error, "there is no NVIDIA driver (%s)", dlerror());
    const char *missing = profr_bind_symbols(library, symbols, PROFR_LENGTH(symbols));
    if (missing)
        return profr_fail(error, "the NVIDIA driver lacks %s; it must support CUDA %d", missing,
                          OLDEST_MAJOR);
    int version = 0;
    CUresult result = profr_driver.cuDriverGetVersion(&version);
    if (result != CUDA_SUCCESS)
        return profr_fail(error, "there is no NVIDIA driver (libcuda.so.1 %s, error %d)",
                          result == CUDA_ERROR_STUB_LIBRARY ? "is a stub" : "fails", (int)result);
    driver_major = version / 1000;
    return true;
}

/* CUPTI cannot be newer than the driver, and its directory is seldom on the library path. */
static void *open_cupti(void)
{
    void *library = profr_gpu_loaded_library("libcupti.so");
    int major = driver_major < NEWEST_MAJOR ? driver_major : NEWEST_MAJOR;
    for (; !library && major >= OLDEST_MAJOR; major--) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "libcupti.so.%d", major);
        library = dlopen(path, RTLD_LAZY);
        snprintf(path, sizeof path, "%s/libcupti.so.%d", PROFR_CUPTI_DIRECTORY, major);
        if (!library)
            library = dlopen(path, RTLD_LAZY);
    }
    return library;
}

bool profr_cupti_load(profr_error *error)
{
#define CUPTI_SYMBOL(name) {#name, (void *)&profr_cupti.name},
    static const profr_symbol symbols[] = {PROFR_CUPTI_FUNCTIONS(CUPTI_SYMBOL)};
    static bool loaded;
    if (loaded)
        return true;
    void *library = open_cupti();
    if (!library)
        return profr_fail(error,
                          "no libcupti.so for a CUDA %d driver was found; add its directory to "
                          "LD_LIBRARY_PATH",
                          driver_major);
    uint32_t version = 0;
    loaded = !profr_bind_symbols(library, symbols, PROFR_LENGTH(symbols)) &&
             profr_cupti.cuptiGetVersion(&version) == CUPTI_SUCCESS && version >= FIRST_CUPTI &&
             version < FIRST_UNKNOWN_CUPTI;
    return loaded || profr_fail(error, "the loaded CUPTI is not that of CUDA %d or %d",
                                OLDEST_MAJOR, NEWEST_MAJOR);
}

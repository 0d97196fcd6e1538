/* What the parts of the CUDA plug-in tell the whole. */
#ifndef PROFR_SOURCE_GPU_CUDA_PLUGIN_H
#define PROFR_SOURCE_GPU_CUDA_PLUGIN_H

/* This run has begun to use the calling thread's current context. */
void profr_cuda_first_use(void);

#endif

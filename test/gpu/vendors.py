"""What this build can test."""

import pytest

from harness import program

needs_cuda_doubles = pytest.mark.skipif(
    not program("gpu_kernels").exists(),
    reason="the doubles need CUDA, with a CUPTI before 13.2: later ones crash without a driver")

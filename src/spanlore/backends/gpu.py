"""Whether torch would run on a GPU. It is asked only where one is likely, since its import takes seconds."""

import ctypes
import platform
import sys
from functools import cache
from importlib.metadata import PackageNotFoundError, version


@cache
def has_gpu() -> bool:
    try:
        build = version("torch")
    except PackageNotFoundError:
        return False
    is_apple_silicon = sys.platform == "darwin" and platform.machine() == "arm64"
    if build.endswith("+cpu") or not (is_apple_silicon or "rocm" in build or _has_cuda_device()):
        return False
    from spanlore.backends.torch.hardware import best_device

    return best_device().type != "cpu"


def _has_cuda_device() -> bool:
    """The driver fails to start without one, and where `CUDA_VISIBLE_DEVICES` hides them all."""
    try:
        return not ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1").cuInit(0)
    except OSError:
        return False

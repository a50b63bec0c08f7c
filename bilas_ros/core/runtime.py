"""What our own programs set for their whole process. The library leaves a user's process alone."""

import atexit
import ctypes
import gc
import os
import platform
from collections.abc import Callable
from typing import Any

_THREAD_POOLS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # from malloc.h
_COMPILING = "Compiling for this machine. It takes up to half a minute, and is done "
_ONCE, _ALWAYS = "only once.", "at every start until NUMBA_CACHE_DIR names a writable folder."


def tune_for_scans() -> None:
    """Call before numpy and OpenCV are imported."""
    # A scan's arrays are too small to share out: idle workers only fight over the cores.
    for variable in _THREAD_POOLS:
        os.environ.setdefault(variable, "1")
    # Walking all of numba's objects, while it loads and again at exit, would take 0.4 s.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
    # glibc would hand each scan's buffers back to the kernel and fault them in again: up to 4 ms.
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_TRIM_THRESHOLD, 64 << 20)
        ctypes.CDLL(None).mallopt(_MMAP_THRESHOLD, 32 << 20)


def announce_compiling(say: Callable[[str], object]) -> None:
    """Say it once, if it happens: numba raises this event only for a kernel not in its cache."""
    from numba.core import event

    class Notice(event.Listener):
        said = False

        def on_start(self, compilation: Any) -> None:
            if not self.said:
                self.said = True
                kept = compilation.data["dispatcher"].stats.cache_path
                say(_COMPILING + (_ONCE if kept else _ALWAYS))

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Notice())

"""When freed memory goes back to the system."""

import ctypes
import platform

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3  # see mallopt(3)


def give_back_memory() -> None:
    """glibc keeps what a thread has freed, where other threads and large arrays cannot use it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def reuse_freed_memory() -> None:
    """For a web process. Giving arrays back, to ask for them again, slows a study's results."""
    if platform.libc_ver()[0] == "glibc":
        for setting, megabytes in (
            (_M_MMAP_THRESHOLD, 32),
            (_M_TRIM_THRESHOLD, 64),
            (_M_TOP_PAD, 16),
        ):
            ctypes.CDLL(None).mallopt(setting, megabytes * 2**20)

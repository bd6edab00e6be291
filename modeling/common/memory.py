"""Keeps one step's memory from coming on top of another's."""

import ctypes
import platform


def give_back_memory() -> None:
    """glibc keeps what a thread has freed, where other threads and large arrays cannot use it."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)

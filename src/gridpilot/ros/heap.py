"""Keeps a node's memory in one heap. It needs no rclpy."""

import ctypes

M_ARENA_MAX = -8  # an option of glibc's `mallopt`


def share_one_heap() -> None:
    """By default glibc gives each thread a heap, whose free memory no other thread can use.

    Heaps that exist are kept, so it is best called before the import of rclpy, which has threads.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_ARENA_MAX, 1)

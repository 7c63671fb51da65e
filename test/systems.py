"""Marks for tests of what only some operating systems have."""

import sys

import pytest

WINDOWS = sys.platform == "win32"


def posix_only(what):
    return pytest.mark.skipif(WINDOWS, reason=f"needs POSIX: {what}")


def linux_only(what):
    return pytest.mark.skipif(sys.platform != "linux", reason=f"needs Linux: {what}")


def windows_only(what):
    return pytest.mark.skipif(not WINDOWS, reason=f"needs Windows: {what}")

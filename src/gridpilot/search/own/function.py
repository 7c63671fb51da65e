"""Names a user's own search, loads it from its file, and shows where in their code it failed."""

from __future__ import annotations

import os
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gridpilot.errors import BadInput

FILE_AND_NAME = re.compile(r"(.+\.py)(?::([^:/\\]*))?", re.IGNORECASE | re.DOTALL)
DEFAULT_NAME = "search"
OUR_CODE = str(Path(__file__).parents[2]) + os.sep
MOST_FRAMES = 6
MAX_FILE_BYTES = 2**22


class OwnCodeError(BadInput):
    """A user's search cannot be loaded, or raised an exception. The message shows their line."""


class OwnAlgorithm(str):
    """The `algorithm` setting for a user's search: `FILE.py:NAME`, or `NAME()` for a function.

    It is text, like the names of the built-in searches, so settings can be compared and printed.
    """

    file: Path | None = None
    _function: Callable[..., Any] | None = None
    _name = DEFAULT_NAME

    @classmethod
    def of(cls, value: object) -> OwnAlgorithm | None:
        """None unless `value` is a function or names a Python file. Raises BadInput."""
        if isinstance(value, cls):
            return value
        if callable(value):
            own = cls(f"{getattr(value, '__name__', type(value).__name__)}()")
            own._function = value
            return own
        if not (isinstance(value, str) and (found := FILE_AND_NAME.fullmatch(value))):
            return None
        own = cls(value)
        own.file, own._name = Path(os.path.expanduser(found[1])), found[2] or DEFAULT_NAME
        if not os.path.isfile(own.file):
            raise OwnCodeError(f"{found[1]}: no such file in {Path.cwd()}")
        if own.file.stat().st_size > MAX_FILE_BYTES:
            raise OwnCodeError(
                f"{found[1]}: the file is over the limit of {MAX_FILE_BYTES:,} bytes"
            )
        return own

    def load(self) -> Callable[..., Any]:
        """The function. A file is run afresh each time, so no search inherits its globals."""
        if self._function or not self.file:
            assert self._function
            return self._function
        import runpy

        if (folder := str(self.file.resolve().parent)) not in sys.path:
            sys.path.append(folder)  # for its own imports; last, so that it hides none of ours
        # Not as __main__, so that the file's own trial run is left out.
        names = runpy.run_path(str(self.file), run_name="own_search")
        if not callable(function := names.get(self._name)):
            home = "own_search"
            others = [name for name in names if getattr(names[name], "__module__", "") == home]
            listed = ", ".join(others) or "none at all"
            raise OwnCodeError(f"{self.file} has no function {self._name!r}; it has {listed}")
        return function  # type: ignore[no-any-return]

    def __deepcopy__(self, memo: object) -> OwnAlgorithm:
        return self  # dataclasses.asdict would copy the object behind a bound method


def their_lines(frames: list[traceback.FrameSummary]) -> str:
    """The last few lines of a stack that are the user's, and not ours or Python's."""
    import sysconfig

    others = OUR_CODE, sysconfig.get_path("stdlib") + os.sep, "<frozen"
    theirs = [frame for frame in frames if not frame.filename.startswith(others)]
    # A recursion repeats its lines, which are shown once.
    lines = dict.fromkeys(
        f'\n  File "{frame.filename}", line {frame.lineno}, in {frame.name}'
        + (f"\n    {frame.line}" if frame.line else "")
        for frame in theirs[-MOST_FRAMES:]
    )
    return "".join(lines)


def error_in(algorithm: OwnAlgorithm, error: BaseException) -> OwnCodeError:
    """An error that shows a user's exception as Python would, less our part of the stack."""
    if isinstance(error, OwnCodeError):
        return error
    where = their_lines(traceback.extract_tb(error.__traceback__))
    what = "".join(traceback.format_exception_only(type(error), error)).rstrip()
    if isinstance(error, TypeError) and not where:  # the call itself failed
        what += "\nA search takes one argument, the maze"
    shown = OwnCodeError(f"{algorithm} failed:{where}\n{what}")
    shown.__cause__ = error
    return shown

"""Logs each failed goal, and has its picture put into ROS's log folder."""

from __future__ import annotations

import os
import pickle
import signal
import threading
from collections import deque
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from rclpy.logging import get_logging_directory

from gridpilot.errors import GridpilotError
from gridpilot.geometry import Pose
from gridpilot.localization.localizers import is_same_place
from gridpilot.navigation.navigator import Navigator
from gridpilot.navigation.recorder import MEMORY, Recorder
from gridpilot.navigation.snapshot import Snapshot, State
from gridpilot.ros.adapters.node import HostedNode
from gridpilot.view.incident import Incident

MOST_WAITING = 3  # pictures; in a flood of failures the older ones are dropped
REST = 1.0  # s between two pictures
DRAWING_TIME = 60.0  # s
CLOSING_WAIT = 2.5  # s for a picture that is not finished when the node ends
NICENESS = 10
PAINTER = "gridpilot.view.incident_files"


class FailureLog:
    """A thread and a process exist only while there is something to draw.

    `keep` is the number of this robot's pictures to keep; with 0 none is drawn.
    """

    def __init__(self, node: HostedNode, navigator: Navigator, keep: int) -> None:
        self.recorder = Recorder(navigator)
        self._logger, self._namespace, self._keep = node.get_logger(), node.get_namespace(), keep
        self._waiting: deque[tuple[Incident, datetime]] = deque(maxlen=MOST_WAITING)
        self._last: tuple[tuple, Pose, datetime] | None = None  # of the last picture
        self._thread: threading.Thread | None = None
        self._is_closing = threading.Event()
        self._has_warned = False

    def on_outcome(self, outcome: Snapshot, now: float) -> None:
        if outcome.state is State.FAILED:
            incident, when = self.recorder.incident(outcome, now), datetime.now()
            self._logger.warning(f"failed: {incident.reason} ({incident.code}; {incident.summary})")
            if self._keep and self._is_news(incident, when):
                self._waiting.append((incident, when))

    def tick(self) -> None:
        if self._waiting and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._draw_waiting, daemon=True)
            self._thread.start()

    def close(self) -> None:
        self._is_closing.set()
        self.tick()
        if self._thread:
            self._thread.join(CLOSING_WAIT)

    def _is_news(self, incident: Incident, when: datetime) -> bool:
        """The same failure over and over must not push the pictures of others out."""
        what, pose = (incident.code, incident.goal), incident.pose or Pose()
        if last := self._last:
            is_recent = abs(when - last[2]) < timedelta(seconds=MEMORY)
            if is_recent and what == last[0] and is_same_place(pose, last[1]):
                return False
        self._last = what, pose, when
        return True

    def _draw_waiting(self) -> None:
        # The painter inherits this, so Ctrl-C lets it finish. In a session of its own, Linux would
        # give it a full share of the processor, whatever its niceness.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        while self._waiting:
            incident, when = self._waiting.popleft()
            try:
                file = self._draw(incident, when)
            except (GridpilotError, OSError) as error:
                if not self._has_warned:
                    self._logger.warning(f"pictures of failures cannot be saved: {error}")
                self._has_warned = True
            else:
                self._has_warned = False
                self._logger.info(f"the picture of the failure ({incident.code}) is {file}")
            self._is_closing.wait(REST)

    def _draw(self, incident: Incident, when: datetime) -> str:
        from subprocess import PIPE, TimeoutExpired

        from gridpilot.child_process import start_module

        folder = Path(get_logging_directory()).absolute()
        job = pickle.dumps((incident.cropped(), when, folder, self._namespace, self._keep))
        one_thread = {"OPENBLAS_NUM_THREADS": "1"}
        with start_module(
            PAINTER, environment=one_thread, stdin=PIPE, stdout=PIPE, stderr=PIPE
        ) as painter:
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, painter.pid, NICENESS)
            try:
                file, complaint = map(os.fsdecode, painter.communicate(job, DRAWING_TIME))
            except TimeoutExpired:
                painter.kill()
                raise GridpilotError(f"drawing took over {DRAWING_TIME:g} s") from None
        if painter.returncode:
            raise GridpilotError(complaint.strip().rpartition("\n")[2] or "drawing was cut short")
        return file

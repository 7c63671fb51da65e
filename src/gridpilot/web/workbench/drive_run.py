"""One simulated drive, held to real time on a thread of its own and shown in a scene."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gridpilot.driving import run
from gridpilot.errors import BadInput, GridpilotError
from gridpilot.sim.loop import Loop
from gridpilot.web.scene import Scene
from gridpilot.web.workbench.drive_walls import DroppedWalls

MOST_STEPS = 500_000  # nearly three hours at 50 a second; each is a row of the log
SHOW_EVERY, TELL_EVERY, MAP_EVERY = 0.025, 0.2, 0.25  # s of wall time
SLICE = 0.004  # s of work, after which the thread rests for as long
LONGEST_BREAK = 0.1  # s of that rest, after a long step such as a search
LONGEST_SLEEP = 0.5  # s, so that Stop is noticed at any speed
MOST_LAG = 0.25  # s behind real time that are made up
PATIENCE = 5.0  # s for which a change to the world waits for a step to end


class _Stopped(Exception):
    """Ends the drive from inside its loop."""


class DriveRun:
    """It stands at the start until `play`. The loop and its report are those of `gridpilot drive`.

    Args:
        turn: held while the loop is in a step. One page's drives share it, so only one can work.
        tell: called with `progress` whenever that changes.
    """

    def __init__(
        self, loop: Loop, scene: Scene, turn: threading.Lock, tell: Callable[[dict[str, Any]], None]
    ) -> None:
        self.loop, self.walls = loop, DroppedWalls(loop)
        self.speed = 1.0  # simulated seconds a second
        self._scene, self._turn, self._tell = scene, turn, tell
        self._phase = "ready"  # then running or paused, and at last finished or stopped
        self._result: dict[str, Any] | None = None
        self._showing = threading.RLock()  # so that a stopped drive never draws over the next
        self._wake = threading.Event()
        self._due = self._working_since = 0.0  # these five are wall times
        self._shown_at = self._mapped_at = self._told_at = 0.0
        loop.after_tick = self._after_tick

    def show_start(self) -> None:
        grid, robot, start, goal, *_ = self.loop.scenario
        ground = {"world" if self.loop.navigator.settings.unknown else "map": grid}
        self._scene.replace(**ground, **_moving_parts(self.loop), radius=robot.radius, goal=goal)
        self._scene.extend_trail(start)
        self._tell_progress()

    def play(self) -> None:
        with self._showing:
            if self._phase == "ready":
                threading.Thread(target=self._run, name="drive", daemon=True).start()
            self._enter("running", "ready", "paused")

    def pause(self) -> None:
        self._enter("paused", "running")

    def stop(self) -> None:
        """For good. It does not wait for the thread, which may be in a long search."""
        with self._showing:
            self._phase = "stopped"
        self._wake.set()

    @contextmanager
    def between_steps(self) -> Iterator[None]:
        """Hold the drive still, to change its world. Raises BadInput."""
        if not self._turn.acquire(timeout=PATIENCE):
            raise BadInput("the robot is busy searching; try again in a moment")
        try:
            yield
        finally:
            self._turn.release()

    def _enter(self, phase: str, *sources: str) -> None:
        with self._showing:
            if self._phase in sources:
                self._phase = phase
                self._tell_progress()
        self._wake.set()

    def _run(self) -> None:
        while not self._turn.acquire(timeout=0.1):
            if self._phase == "stopped":
                return
        try:
            self._due = self._working_since = time.monotonic()
            self._result = self._drive()
            self._show(with_map=True)
            self._enter("finished", "running", "paused")
        except _Stopped:
            pass
        finally:
            self._turn.release()

    def _drive(self) -> dict[str, Any]:
        try:
            report = run(self.loop, lambda built, steps: None)
        except _Stopped:
            raise
        except Exception as error:  # the page must not be left waiting, whatever the cause
            if not isinstance(error, GridpilotError):
                logging.getLogger(__name__).exception("a drive failed")
            return {"arrived": False, "stopped": str(error)}
        if self.walls.has_changed:  # the comparison run, with a known map, lacked those walls
            for key in ("known_time_s", "known_distance_m", "separate_known_time_s"):
                report.extra.pop(key, None)
        return {**report.as_dict(), "remarks": report.summary().splitlines()[1:]}

    def _after_tick(self, loop: Loop) -> None:
        """Also called for the comparison run with a known map, which is not shown or paced."""
        if len(loop.log) >= MOST_STEPS:
            raise BadInput(f"it had taken {MOST_STEPS:,} control steps, which is the page's limit")
        now = time.monotonic()
        if loop is self.loop:
            self._due = max(self._due + loop.dt / self.speed, now - MOST_LAG)
            self._scene.extend_trail(loop.simulator.pose)
            if now >= self._shown_at + SHOW_EVERY or loop.done or self._phase == "paused":
                self._show(with_map=now >= self._mapped_at + MAP_EVERY or loop.done)
        worked = time.monotonic() - self._working_since
        rest = max(self._due - now, min(worked, LONGEST_BREAK) if worked > SLICE else 0)
        if rest > SLICE or self._phase != "running":
            self._rest(rest)

    def _rest(self, seconds: float) -> None:
        """Leave the interpreter to the server's threads, and the world to the page's requests."""
        self._turn.release()
        try:
            time.sleep(min(seconds, LONGEST_SLEEP))
            while self._phase == "paused":
                self._wake.wait()
                self._wake.clear()
                self._due = time.monotonic()
        finally:
            self._turn.acquire()
        if self._phase == "stopped":
            raise _Stopped
        self._working_since = time.monotonic()

    def _show(self, with_map: bool = False) -> None:
        self._shown_at, parts = time.monotonic(), _moving_parts(self.loop)
        if with_map and (built := self.loop.navigator.perception.built_map):
            parts["map"], self._mapped_at = built, self._shown_at
        with self._showing:
            if self._phase != "stopped":
                self._scene.update(**parts)
                if self._shown_at >= self._told_at + TELL_EVERY or self._phase != "running":
                    self._tell_progress()

    def _tell_progress(self) -> None:
        self._told_at, truth = time.monotonic(), self.loop.simulator
        self._tell(
            {
                "phase": self._phase,
                "seconds": round(truth.time, 2),
                "metres": round(truth.distance, 2),
                "speed": round(truth.velocity.speed, 2),
                "contacts": truth.contacts,
                "report": self._result if self._phase == "finished" else None,
            }
        )


def _moving_parts(loop: Loop) -> dict[str, Any]:
    """The scan is drawn from where the robot believes it is, so an error shows on the walls."""
    navigator, truth = loop.navigator, loop.simulator
    perception, trajectory = navigator.perception, navigator.trajectory
    estimate = navigator.localization.estimate(truth.time)
    is_unsure = estimate is not None and not navigator.localization.is_exact
    return {
        "robot": truth.pose,
        "belief": estimate.pose if estimate and is_unsure else None,
        "covariance": estimate.covariance if estimate else None,
        "scan": perception.echoes(estimate.pose) if estimate else None,
        "obstacles": perception.obstacles.points,
        "path": trajectory.poses(0)[:, :2] if trajectory else None,
        "status": loop.status,
    }

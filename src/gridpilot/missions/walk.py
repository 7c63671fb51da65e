"""Driving a search as it happens: DFS, a hand rule, or a function of the user's.

These searches decide each step from the doorways of rooms already entered. So the real search,
run on what is known so far, is right up to the first doorway that has not been seen. A user's
search that looks further ahead may change its mind, and then begins again where the robot is.
"""

from __future__ import annotations

from dataclasses import asdict, replace
from itertools import groupby, pairwise

import numpy as np

from gridpilot.errors import SearchFailed
from gridpilot.failures import Failure, NavigationError
from gridpilot.geometry import Goal, Pose
from gridpilot.missions.explorer import Explorer, Place
from gridpilot.missions.lattice import Lattice, Room
from gridpilot.missions.mission import Mission
from gridpilot.planning.path import CellPath, Shaping
from gridpilot.planning.polyline import corners_of
from gridpilot.search.planner import Planner
from gridpilot.search.settings import SearchSettings
from gridpilot.search.trace import State, Trace

TRIES_PER_ROOM = 10


def walk_search(explorer: Explorer, place: Place, search: SearchSettings, pitch: float) -> Mission:
    """Ends in the goal's room; or raises NavigationError, in the room where the search fails."""
    first_room = explorer.anchor(explorer.pose)
    walk: list[Room] = [(0, 0)]  # the part that the navigator has been given
    at = 0  # the index in `walk` of the room that the robot is in
    while True:
        lattice = Lattice(explorer.planner.costmap, explorer.robot, first_room.pose, pitch)
        whole, failure = _walk_of(lattice, place.goal, search)
        if whole[: at + 1] != walk[: at + 1]:  # a doorway that was passed has shut: begin again
            first_room = explorer.anchor(Pose(*lattice.centres(walk[at]).tolist()))
            walk, at = [(0, 0)], 0
            continue
        end = at
        while end + 1 < len(whole) and lattice.is_seen(whole[end], whole[end + 1]):
            end += 1
        if at + 1 == len(whole) and explorer.stands_at(Goal(*lattice.centres(whole[at]))):
            if failure:
                reason = f"no path: the {search.algorithm} search ended without the goal"
                reason += f": {failure}" if search.is_own else ""
                raise NavigationError(Failure.NO_PATH, reason)
            return
        if whole[: end + 1] != walk or explorer.path_wanted:
            walk = whole[: end + 1]
            first = at if explorer.path_wanted else max(at - 1, 0)
            yield CellPath(
                corners_of(lattice.centres(walk[first:])), shaping=Shaping.EXACT, final=False
            )
        else:
            yield None
        # Search again once only a straight is left of the given part, so that the next part comes
        # before the robot has to stop.
        while not explorer.path_wanted:
            room = lattice.room_at(explorer.pose)
            if room in walk[at + 1 : at + 3] and room != walk[at]:
                at = walk.index(room, at + 1)
                if _is_straight(walk[at - 1 :]):
                    break
            elif at + 1 == len(walk):
                break
            yield None


def _walk_of(
    lattice: Lattice, goal: Goal, search: SearchSettings
) -> tuple[list[Room], SearchFailed | None]:
    """Every room that the search steps into, forwards or back, and how it fails if it does."""
    if search.is_own and not search.max_tries:
        # Among the few walls seen so far a wall follower often circles, so stop it early.
        search = replace(search, max_tries=TRIES_PER_ROOM * lattice.maze.occupancy.size // 4)
    planner = Planner(lattice.maze, **asdict(replace(search, moves="4", cycle_check="visited")))
    ends = lattice.cell((0, 0)), lattice.cell(lattice.room_at(goal))
    try:
        route = planner.plan(*ends, trace=True)
    except SearchFailed as failure:
        return _until_it_repeats(_rooms_walked(lattice, failure.trace)), failure
    assert route.trace
    rooms = lattice.rooms(route.stops) if search.is_own else _rooms_walked(lattice, route.trace)
    return rooms, None


def _rooms_walked(lattice: Lattice, trace: Trace) -> list[Room]:
    back = trace.states == State.BACKTRACKED
    cells = np.where(back[:, None], trace.parents, trace.cells)[back | (trace.states == State.PATH)]
    return [room for room, _ in groupby([(0, 0), *lattice.rooms(cells)])]


def _until_it_repeats(rooms: list[Room]) -> list[Room]:
    """A failed walk, up to where it makes a move for the second time and so goes in circles."""
    made = set()
    for count, move in enumerate(pairwise(rooms), 1):
        if move in made:
            return rooms[:count]
        made.add(move)
    return rooms


def _is_straight(rooms: list[Room]) -> bool:
    steps = np.diff(rooms, axis=0)
    return bool((steps == steps[:1]).all())

"""`get_state` in the names of Nav2's lifecycle nodes, which clients wait for."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState

from gridpilot.ros.adapters.nav2.servers import Service

ACTIVE = State(id=State.PRIMARY_STATE_ACTIVE, label="active")
INACTIVE = State(id=State.PRIMARY_STATE_INACTIVE, label="inactive")


def state_service(name: str, is_ready: Callable[[], bool]) -> Service:
    def answer(request: Any, response: Any) -> None:
        response.current_state = ACTIVE if is_ready() else INACTIVE

    return Service(f"{name}/get_state", GetState, (name,), answer)

"""Servers for Nav2's actions and services, on the definitions of any distribution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from builtin_interfaces.msg import Duration
from nav2_msgs import action as nav2_actions
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future

from gridpilot.errors import GridpilotError
from gridpilot.failures import Failure, NavigationError
from gridpilot.ros.adapters.nav2.codes import error_code
from gridpilot.ros.adapters.nav2.names import has_other_server, neighbours, status_topic
from gridpilot.ros.adapters.node import HostedNode


def filled(kind: type, **values: Any) -> Any:
    """A message with those of the values that this distribution's definition has fields for."""
    fields = kind.get_fields_and_field_types()  # type: ignore[attr-defined]
    return kind(**{name: value for name, value in values.items() if name in fields})


def duration(seconds: float) -> Duration:
    whole, part = divmod(min(max(seconds, 0), 2**31 - 1), 1)
    return Duration(sec=int(whole), nanosec=int(part * 1e9))


class Refusal(GridpilotError):
    """Ends a call with the first of these error codes that its action has."""

    def __init__(self, reason: str, *codes: str) -> None:
        super().__init__(reason)
        self.codes = codes


class Call:
    """One goal of an action. It is ended once, from any thread; later tries change nothing.

    Attributes:
        on_cancel: called under the node's lock if it is cancelled, or aborted from outside.
        handle: rclpy's, from when it has told the client that the goal is accepted.
        report: gives the fields of its result, however it ends. It is called without the lock.
    """

    def __init__(self, kind: Any, request: Any, executor: Any) -> None:
        self.kind, self.request = kind, request
        self.handle: Any = None
        self.on_cancel: Callable[[], None] = lambda: None
        self.report: Callable[[], dict[str, Any]] = dict
        self._executor = executor
        self._end: Future = Future()

    @property
    def is_over(self) -> bool:
        return bool(self._end.done())

    def feedback(self, **values: Any) -> None:
        if self.handle and self.handle.is_active:
            self.handle.publish_feedback(filled(self.kind.Feedback, **values))

    def end(self, error: GridpilotError | None) -> None:
        """With no `error` it has succeeded."""
        if not self.is_over:
            self._end.set_result(error)
            self._executor.wake()

    def code_for(self, error: GridpilotError) -> int:
        if isinstance(error, NavigationError):
            return error_code(self.kind, failure=error.code)
        return error_code(self.kind, getattr(error, "codes", ()))

    async def result(self, complain: Callable[[GridpilotError], None]) -> Any:
        error = await self._end
        values = self.report()
        if error is None:
            self.handle.succeed()
        elif self.handle.is_cancel_requested:
            self.handle.canceled()
        else:
            complain(error)
            values.update(error_code=self.code_for(error), error_msg=str(error))
            self.handle.abort()
        return filled(self.kind.Result, **values)


@dataclass
class Action:
    """Every goal is accepted, since a rejection cannot carry a reason. `start` is given its Call.

    It runs under the node's lock, and may raise GridpilotError. A result is kept for `memory`
    seconds. One that is `on_demand` is served only while it has a client.
    """

    name: str
    kind: Any
    owners: Sequence[str]
    start: Callable[[Call], None]
    memory: int = 900
    on_demand: bool = False
    _server: ActionServer | None = None
    _calls: dict[bytes, Call] = field(default_factory=dict)

    @property
    def is_open(self) -> bool:
        return self._server is not None

    def is_wanted(self, node: Node) -> bool:
        if self.on_demand and not node.count_subscribers(status_topic(node, self.name)):
            return False
        return not has_other_server(node, self.name)

    def open(self, node: HostedNode, server: Node) -> None:
        self._node, self._executor = node, server.executor
        self._server = ActionServer(
            server,
            self.kind,
            node.resolve_topic_name(self.name),
            self._finish,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=self._begin,
            handle_accepted_callback=self._on_accepted,
            cancel_callback=self._cancel,
            result_timeout=self.memory,
        )

    def abort_all(self, reason: str) -> bool:
        calls = list(self._calls.values())
        for call in calls:
            self._stop(call, reason)
        return bool(calls)

    def close(self) -> None:
        if self._server:
            self._server.destroy()
        self._server = None

    def _begin(self, request: Any) -> GoalResponse:
        """The robot sets off before the client is answered, since that takes a millisecond."""
        call = self._newest = Call(self.kind, request, self._executor)
        self._node.attempt(self._start, call)
        self._node.process.let_worker_go_first()
        return GoalResponse.ACCEPT

    def _start(self, call: Call) -> None:
        try:
            with self._node.lock:
                if not self._node.process.running:
                    raise Refusal("gridpilot was shut down")
                self.start(call)
        except GridpilotError as error:
            call.end(error)
        except Exception as error:
            call.end(Refusal(f"internal error: {error!r}"))
            raise

    def _on_accepted(self, handle: Any) -> None:
        """rclpy calls this straight after `_begin`."""
        self._newest.handle, self._calls[bytes(handle.goal_id.uuid)] = handle, self._newest
        handle.execute()

    async def _finish(self, handle: Any) -> Any:
        key = bytes(handle.goal_id.uuid)
        try:
            return await self._calls[key].result(self._complain)
        finally:
            del self._calls[key]

    def _complain(self, error: GridpilotError) -> None:
        """Humble's results have no field for a reason."""
        if getattr(error, "code", None) is not Failure.REPLACED:
            self._node.get_logger().warning(f"{self.name} was aborted: {error}")

    def _cancel(self, handle: Any) -> CancelResponse:
        if call := self._calls.get(bytes(handle.goal_id.uuid)):
            self._stop(call, "the action was cancelled")
        return CancelResponse.ACCEPT

    def _stop(self, call: Call, reason: str) -> None:
        with self._node.lock:
            if not call.is_over:
                call.end(Refusal(reason))
                call.on_cancel()


@dataclass
class Service:
    """`answer` fills in the response. If it raises GridpilotError, the reason is logged."""

    name: str
    kind: Any
    owners: Sequence[str]
    answer: Callable[[Any, Any], None]
    _close: Callable[[], object] | None = None

    @property
    def is_open(self) -> bool:
        return self._close is not None

    def is_wanted(self, node: Node) -> bool:
        return True  # Nav2's services are named after their owners, so it has no other rival

    def open(self, node: HostedNode, server: Node) -> None:
        def answer(request: Any, response: Any) -> None:
            try:
                self.answer(request, response)
            except GridpilotError as error:
                node.get_logger().error(f"{self.name} was refused: {error}")

        async def serve(request: Any, response: Any) -> Any:
            if neighbours(node).intersection(self.owners):
                await Future()  # its owner has just been started, and ours must not be the reply
            node.attempt(answer, request, response)
            return response

        name, others_go_on = node.resolve_service_name(self.name), ReentrantCallbackGroup()
        service = server.create_service(self.kind, name, serve, callback_group=others_go_on)
        self._close = lambda: server.destroy_service(service)

    def abort_all(self, reason: str) -> bool:
        return False

    def close(self) -> None:
        if self._close:
            self._close()
        self._close = None


def refusals(*rows: tuple[str, str, str, str]) -> list[Action]:
    """Servers that only say why not. A row is the name, the type, its owner and the reason."""

    def refuser(reason: str) -> Callable[[Call], None]:
        return lambda call: call.end(Refusal(reason))

    return [
        Action(name, getattr(nav2_actions, kind), (owner,), refuser(reason), on_demand=True)
        for name, kind, owner, reason in rows
        if hasattr(nav2_actions, kind)
    ]

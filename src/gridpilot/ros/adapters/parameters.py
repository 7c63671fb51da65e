"""ROS parameters made from settings objects."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from gridpilot.errors import BadInput
from gridpilot.missions.settings import with_unknown_implied
from gridpilot.ros.settings import known_settings
from gridpilot.search.own.function import OwnAlgorithm
from gridpilot.settings import S, Settings, as_text, check_name

OF_RCLPY = ("use_sim_time", "start_type_description_service", "qos_overrides.")


class Parameters:
    """A node's settings, declared as its parameters. Raises BadInput.

    Another gridpilot node's parameter is let through, so that one file can serve them all.
    Those named in `live` can change while the node runs, and then `on_change` is called.
    """

    def __init__(
        self, node: Node, kinds: Sequence[type[Settings]], on_change: Callable[[], None]
    ) -> None:
        self.live = {each.name for kind in kinds for each in kind.describe() if each.live}
        self._on_change = on_change
        given = {name: each.value for name, each in node.get_parameters_by_prefix("").items()}
        for name in given:
            if not name.startswith(OF_RCLPY):
                check_name(name, sorted(known_settings()))
                node.undeclare_parameter(name)
        given = with_unknown_implied(given)
        own = OwnAlgorithm.of(given.get("algorithm"))
        self._own_file = own and own.file
        self._settings = [_changed(kind(), kind.implied(given)) for kind in kinds]
        for settings in self._settings:
            for each in settings.describe():
                if not node.has_parameter(each.name):
                    about = ParameterDescriptor(description=each.help, dynamic_typing=True)
                    value = type(each.default)(getattr(settings, each.name))
                    node.declare_parameter(each.name, value, about, ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def __getitem__(self, kind: type[S]) -> S:
        return next(settings for settings in self._settings if isinstance(settings, kind))

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        values = {each.name: each.value for each in parameters}
        try:
            if fixed := values.keys() - self.live:
                raise BadInput(f"{', '.join(sorted(fixed))} can only be set at start-up")
            # Anyone on the network can set a parameter, and must not choose what code we run.
            own = OwnAlgorithm.of(values.get("algorithm"))
            if own and own.file != self._own_file:
                raise BadInput("a Python file can only be named as the algorithm at start-up")
            self._settings = [_changed(settings, values) for settings in self._settings]
        except BadInput as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._on_change()
        return SetParametersResult(successful=True)


def _changed(settings: Settings, values: Mapping[str, Any]) -> Settings:
    return settings.changed(
        {
            each.name: as_text(value) if isinstance(each.default, str) else value
            for each in settings.describe()
            if (value := values.get(each.name)) is not None
        }
    )

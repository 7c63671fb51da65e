"""The places of running nodes, with the same methods as a file of them."""

from __future__ import annotations

import json

from rcl_interfaces.msg import Parameter, ParameterType, ParameterValue
from rcl_interfaces.srv import SetParameters

from gridpilot.errors import BadInput
from gridpilot.formats.places import clean_name
from gridpilot.geometry import Goal, Pose
from gridpilot.ros.tools.session import Session


class RemotePlaces:
    """Raises BadInput for what the driver refuses, and NoAnswer if there is no driver."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def read(self) -> dict[str, Goal]:
        reply = self._session.trigger("get_places")
        if not reply.success:
            raise BadInput(reply.message)
        return {name: Goal(*values) for name, values in json.loads(reply.message).items()}

    def save(self, name: str, goal: Goal | Pose) -> None:
        numbers = [float(each) for each in goal if each is not None]
        kind = ParameterType.PARAMETER_DOUBLE_ARRAY
        self._set(name, ParameterValue(type=kind, double_array_value=numbers))

    def remove(self, name: str) -> None:
        self._set(name, ParameterValue())

    def rename(self, old: str, new: str) -> None:
        kind = ParameterType.PARAMETER_STRING
        self._set(old, ParameterValue(type=kind, string_value=clean_name(new)))

    def file(self) -> str:
        """The driver's file of places. Raises BadInput if it keeps them only in memory."""
        reply = self._session.trigger("get_places_file")
        if not reply.success:
            raise BadInput(reply.message)
        return str(reply.message)

    def _set(self, name: str, value: ParameterValue) -> None:
        place = Parameter(name=clean_name(name), value=value)
        (result,) = self._session.call(SetParameters, "set_places", parameters=[place]).results
        if not result.successful:
            raise BadInput(result.reason)

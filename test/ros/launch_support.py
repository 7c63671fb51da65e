"""Skips a launch test where `launch` or an installed gridpilot is missing."""

import pytest

pytest.importorskip("launch_testing", reason="needs launch, which comes with a ROS 2 installation")

from ament_index_python import PackageNotFoundError, get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest

from launch import LaunchDescription

try:
    SHARE = get_package_share_directory("gridpilot")
except PackageNotFoundError:
    pytest.skip("needs gridpilot built by colcon, and sourced", allow_module_level=True)


def launching(name, **arguments):
    source = PythonLaunchDescriptionSource(f"{SHARE}/launch/{name}")
    included = IncludeLaunchDescription(source, launch_arguments=list(arguments.items()))
    return LaunchDescription([included, ReadyToTest()])

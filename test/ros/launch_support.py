"""Finds the launch files for a launch test, or skips it where `launch` is missing."""

import atexit
import os
import shutil
import sysconfig
import tempfile
from pathlib import Path

import pytest
import yaml
from rig import until

pytest.importorskip("launch_testing", reason="needs launch, which comes with a ROS 2 installation")

from ament_index_python import PackageNotFoundError, get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing.actions import ReadyToTest

from gridpilot.share import share_dir
from launch import LaunchDescription

try:
    SHARE = get_package_share_directory("gridpilot")
except PackageNotFoundError:  # installed by pip, so launch must be shown its executables
    SHARE, PREFIX = share_dir(), Path(tempfile.mkdtemp(prefix="gridpilot_"))
    atexit.register(shutil.rmtree, PREFIX)
    for folder in ("lib", "share/ament_index/resource_index/packages"):
        (PREFIX / folder).mkdir(parents=True)
    (PREFIX / "share/ament_index/resource_index/packages/gridpilot").touch()
    (PREFIX / "share/gridpilot").symlink_to(SHARE)
    (PREFIX / "lib/gridpilot").symlink_to(sysconfig.get_path("scripts"))
    os.environ["AMENT_PREFIX_PATH"] += f"{os.pathsep}{PREFIX}"


def stand_in_for_rviz(folder):
    """Make `rviz2` a script that keeps its config. Returns a function that waits for that."""
    prefix = Path(folder)
    for name in ("lib/rviz2", "share/ament_index/resource_index/packages"):
        (prefix / name).mkdir(parents=True)
    (prefix / "share/ament_index/resource_index/packages/rviz2").touch()
    script, given, copy = prefix / "lib/rviz2/rviz2", prefix / "given", prefix / "copy"
    script.write_text(f'#!/bin/sh\ncp "$2" "{copy}"\nln -s "$2" "{given}"\n')
    script.chmod(0o755)
    os.environ["AMENT_PREFIX_PATH"] = f"{prefix}{os.pathsep}{os.environ['AMENT_PREFIX_PATH']}"

    def opened():
        """The config, and the file that RViz was given."""
        until(given.is_symlink)
        return yaml.safe_load(copy.read_bytes())["Visualization Manager"], given.readlink()

    return opened


def launching(name, **arguments):
    source = PythonLaunchDescriptionSource(f"{SHARE}/launch/{name}")
    included = IncludeLaunchDescription(source, launch_arguments=list(arguments.items()))
    return LaunchDescription([included, ReadyToTest()])

"""A differential or mecanum robot with a lidar, sized from a robot's physical numbers."""

from __future__ import annotations

from dataclasses import asdict

from gridpilot.geometry import Pose
from gridpilot.robot.model import Robot
from gridpilot.sim.gazebo.template import fill

GRIP = "<mu>1</mu><mu2>1</mu2>"
GLIDE = "<mu>0</mu><mu2>0</mu2>"
# A mecanum wheel grips along one diagonal of the base, and its rollers give way along the other.
ROLLERS = (
    "<mu>1</mu><mu2>0</mu2>"
    '<fdir1 xmlns:gz="http://gazebosim.org/schema" gz:expressed_in="base_link">1 {} 0</fdir1>'
)


def lidar_height(robot: Robot) -> float:
    """How far above the floor the model's lidar is: clear of the body, and below the walls' top."""
    return min(0.9 * robot.radius, 0.45)


def robot_sdf(robot: Robot, pose: Pose, wheel_error: float = 0.0) -> str:
    """The `<model>` of a robot at `pose`, whose odometry reads too far by `wheel_error`."""
    radius, height = robot.radius, lidar_height(robot)
    wheel_radius, mass = 0.28 * height, 65 * radius**2
    if robot.holonomic:
        track, balance = radius, 0.0
        wheels = [
            (f"{end}_{side}", x * track / 2, y * track / 2, ROLLERS.format(-x * y))
            for end, x in (("front", 1), ("back", -1))
            for side, y in (("left", 1), ("right", -1))
        ]
    else:
        # With the weight behind the axle, the robot rests on three points and does not rock.
        track, balance = min(robot.track or 1.4 * radius, 1.4 * radius), -0.2 * radius
        wheels = [
            ("left", 0, track / 2, GRIP),
            ("right", 0, -track / 2, GRIP),
            ("caster", -0.7 * radius, 0, GLIDE),
        ]
    wheel = {
        "wheel_radius": wheel_radius,
        "wheel_mass": mass / 20,
        "wheel_inertia": mass / 40 * wheel_radius**2,
    }
    return fill(
        "robot",
        **asdict(robot),
        **pose._asdict(),
        wheel_radius=wheel_radius,
        balance=balance,
        mass=mass,
        inertia=mass * radius**2 / 3,
        body_z=0.5 * height,
        body_height=0.6 * height,
        nose=0.55 * radius,
        nose_radius=0.42 * height,
        lidar_z=height,
        lidar_min=max(0.01, 0.3 * radius),
        lidar_noise=min(0.01, 0.05 * radius),
        wheels="".join(
            fill("wheel", name=name, x=x, y=y, friction=friction, **wheel)
            for name, x, y, friction in wheels
        ),
        drive=fill(
            "mecanum" if robot.holonomic else "differential",
            **asdict(robot) | {"track": track},
            assumed_wheel_radius=wheel_radius * (1 + wheel_error),
        ),
    )

"""Transforms, as a robot's own nodes would send them."""

import pytest
from rig import set_pose

# isort: split
from geometry_msgs.msg import Pose, TransformStamped


def tf_message():
    """The type of TF's messages. Skips where there is no tf2."""
    pytest.importorskip("tf2_py", reason="needs tf2, which comes with a ROS 2 installation")
    return pytest.importorskip("tf2_msgs.msg").TFMessage


def link(parent, child, x, y, yaw=0.0):
    message, pose = TransformStamped(child_frame_id=child), Pose()
    set_pose(pose, x, y, yaw)
    message.header.frame_id, message.transform.rotation = parent, pose.orientation
    message.transform.translation.x, message.transform.translation.y = float(x), float(y)
    return message


def localiser(rig, tf, transform, topic="tf"):
    """Publishes a transform as AMCL does: repeatedly, and dated ahead."""
    publisher = rig.node.create_publisher(tf, topic, 10)

    def publish():
        transform.header.stamp = rig.node.get_clock().now().to_msg()
        transform.header.stamp.sec += 1
        publisher.publish(tf(transforms=[transform]))

    return rig.node.create_timer(0.1, publish)

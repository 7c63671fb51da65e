<?xml version="1.0"?>
<package format="3">
  <name>gridpilot</name>
  <version>0.1.0</version>
  <description>Plans a path on an occupancy grid and drives a robot along it.</description>
  <maintainer email="maintainers@gridpilot.example">gridpilot maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Humble's Ubuntu has Cython 0.29, which cannot compile the kernels. -->
  <build_depend condition="$ROS_DISTRO != humble">cython3</build_depend>
  <build_depend condition="$ROS_DISTRO == humble">python3-pip</build_depend>
  <build_depend condition="$ROS_DISTRO == humble">python-cython-pip</build_depend>
  <build_depend>python3-dev</build_depend>
  <build_depend>python3-setuptools</build_depend>

  <exec_depend>action_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>lifecycle_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>tf2_py</exec_depend>
  <exec_depend>tf2_ros</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>python3-aiohttp</exec_depend>
  <exec_depend>python3-click</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-psutil</exec_depend>
  <exec_depend>python3-qrcode</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>

  <!-- Only launch files start these, so a robot may skip them. Humble's Gazebo is too old. -->
  <exec_depend>rviz2</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">ros_gz_bridge</exec_depend>
  <exec_depend condition="$ROS_DISTRO != humble">ros_gz_sim</exec_depend>

  <!-- nav2_msgs is left out on purpose: Nav2's actions are served only where it is installed. -->

  <test_depend>launch_testing</test_depend>
  <test_depend>python3-networkx</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>

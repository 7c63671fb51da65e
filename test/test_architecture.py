"""The rules of docs/architecture.md that can be read off the imports."""

import ast
import graphlib
import re
from collections import defaultdict
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src"
ROS = "rclpy", "rcl_interfaces", "builtin_interfaces", "launch", "launch_ros", "tf2_py"


def imports():
    """Pairs of a module and one that it imports, wherever in the file that is."""
    for file in (SOURCE / "gridpilot").rglob("*.py"):
        module = ".".join(file.relative_to(SOURCE).with_suffix("").parts)
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                source = node.module.removeprefix("cython.cimports.")
                yield from ((module, f"{source}.{alias.name}") for alias in node.names)


def package(name):
    parts = name.split(".")
    return ".".join(parts[1:3] if parts[1] == "ros" else parts[1:2])


def test_the_packages_import_each_other_in_one_direction():
    graph = defaultdict(set)
    for module, imported in imports():
        if imported.startswith("gridpilot.") and package(module) != package(imported):
            graph[package(module)].add(package(imported))
    order = list(graphlib.TopologicalSorter(graph).static_order())
    assert order.index("search") < order.index("navigation") < order.index("ros.nodes")


def test_only_the_ros_package_imports_ros():
    users = {
        module.split(".")[1]
        for module, imported in imports()
        if (top := imported.split(".")[0]) in ROS or top.endswith(("_msgs", "_srvs"))
    }
    assert users == {"ros"}


def test_the_core_reads_no_clock():
    readers = {module.split(".")[1] for module, imported in imports() if imported == "time"}
    assert readers <= {"cli", "mouse", "ros", "view", "web"}


def test_no_kernel_annotates_a_compiled_class_as_a_union():
    """Cython 3.0.8 takes `Pieces | None` for a Python object, which lacks the C methods."""
    kernels = {path: path.read_text() for path in SOURCE.rglob("_[a-z]*.py")}
    declared = "".join(path.read_text() for path in SOURCE.rglob("*.pxd"))
    classes = "|".join(re.findall(r"cdef class (\w+)", declared))
    assert [
        path.name for path, text in kernels.items() if re.search(rf": ({classes}) \|", text)
    ] == []

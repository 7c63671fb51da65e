"""What is imported or started is declared, and a machine that lacks something is told so."""

import ast
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).parents[2]
FILES = [*(ROOT / "src").rglob("*.py"), *(ROOT / "launch").glob("*.py")]
LIBRARIES = {  # the name to import, and the one on PyPI
    "PIL": "pillow",
    "yaml": "pyyaml",
    **{name: name for name in ("aiohttp", "click", "numpy", "psutil", "qrcode", "rich", "scipy")},
}
OPTIONAL = {
    "nav2_msgs",  # its actions are served where it is installed
    "gz",  # `make gazebo`
    *("rosbags", "lz4", "backports", "compression"),  # the extra `bags`
}
NOT_PACKAGES = {"gridpilot", "cython", *sys.stdlib_module_names}
MANIFEST = ElementTree.parse(ROOT / "package.xml").getroot()


def imported():
    for node in (node for file in FILES for node in ast.walk(ast.parse(file.read_text()))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def started():
    pattern = r'(?:\bpackage=|\bnode\()"(\w+)"'
    return {name for file in FILES for name in re.findall(pattern, file.read_text())}


def keys(tag, distribution):
    def holds(condition):
        _, operator, name = condition.split()
        return (name == distribution) == (operator == "==")

    found = MANIFEST.iter(tag)
    return {each.text for each in found if holds(each.get("condition", "$ROS_DISTRO != none"))}


def test_all_that_is_imported_or_started_is_declared():
    assert {"rviz2", "ros_gz_bridge", "tf2_ros"} <= started()
    used = {*imported(), *started()} - NOT_PACKAGES - OPTIONAL
    wanted = {f"python3-{name.lower()}" if name in LIBRARIES else name for name in used}
    assert wanted - keys("exec_depend", "jazzy") == set()
    assert wanted - keys("exec_depend", "humble") == {"ros_gz_bridge"}
    setup = (ROOT / "setup.py").read_text()
    assert [name for name in used & LIBRARIES.keys() if f'"{LIBRARIES[name]}>=' not in setup] == []


@pytest.mark.parametrize(("name", "key"), [("humble", "python-cython-pip"), ("jazzy", "cython3")])
def test_rosdep_is_asked_for_a_cython_that_is_new_enough(name, key):
    assert {each for each in keys("build_depend", name) if "cython" in each} == {key}


def run_python(folder, *words, **variables):
    """With the modules in `folder` in the place of the installed ones."""
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": path, **variables}
    return subprocess.run(
        [sys.executable, *words], cwd=ROOT, env=environment, capture_output=True, text=True
    )


def test_an_old_cython_is_refused_in_one_line_and_only_by_a_build(tmp_path):
    pytest.importorskip("setuptools")
    (tmp_path / "Cython").mkdir()
    (tmp_path / "Cython" / "__init__.py").write_text("__version__ = '0.29.28'")
    (tmp_path / "Cython" / "Build.py").write_text("cythonize = None")
    assert run_python(tmp_path, "setup.py", "--name").stdout == "gridpilot\n"
    build = run_python(tmp_path, "-W", "ignore", "setup.py", "build_ext")
    (line,) = build.stderr.splitlines()
    assert build.returncode == 1
    assert "0.29.28" in line and "pip install" in line


@pytest.mark.parametrize(
    ("changed", "is_kept"), [("a.pxd", False), ("b.pxd", False), ("c.pxd", True)]
)
def test_a_kernel_is_translated_again_if_what_it_cimports_has_changed(
    changed, is_kept, tmp_path, monkeypatch
):
    monkeypatch.setattr(pytest.importorskip("setuptools"), "setup", lambda **_: None)
    monkeypatch.chdir(tmp_path)
    translated, source = Path("build/cython/src/gridpilot/_k.c"), Path("src/gridpilot/_k.py")
    for path, text in {
        translated: "",
        source: "from cython.cimports.gridpilot.a import A",
        source.with_name("a.pxd"): "from gridpilot.b cimport B",
        source.with_name("b.pxd"): "",
        source.with_name("c.pxd"): "",
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        os.utime(path, (10**9, 10**9))
    source.with_name(changed).touch()
    runpy.run_path(str(ROOT / "setup.py"))["remove_stale_c"](source)
    assert translated.exists() == is_kept


def test_without_ros_the_tests_skip_and_say_so_unless_it_is_required(tmp_path):
    ros = keys("exec_depend", "jazzy") | {"launch_testing", "nav2_msgs"}
    (tmp_path / "no_ros.py").write_text(f"import sys; sys.modules.update(dict.fromkeys({ros}))")
    collect = "-m", "pytest", "-p", "no_ros", "-p", "no:cacheprovider", "-q", "--collect-only"
    collect += "test/ros", "test/gazebo", "test/docs"
    plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    allowed = run_python(tmp_path, *collect, REQUIRE_ROS="", **plain)
    assert allowed.returncode == 0, allowed.stdout
    assert "Left out" in allowed.stdout
    required = run_python(tmp_path, *collect, REQUIRE_ROS="1", **plain)
    assert required.returncode != 0
    assert "REQUIRE_ROS" in required.stderr

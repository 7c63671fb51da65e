"""Builds gridpilot for both pip and colcon."""

import os
import re
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

try:
    from Cython import __version__ as CYTHON
except ImportError:
    CYTHON = "none"

OLDEST_CYTHON = "3.0.8"  # Ubuntu 24.04's
C_FOLDER = Path("build/cython")

# A kernel is a module whose name starts with one underscore.
KERNELS = [
    Extension(".".join(path.relative_to("src").with_suffix("").parts), [path.as_posix()])
    # Not from src: under --symlink-install src/gridpilot is a link, which rglob would not enter.
    for path in sorted(Path("src/gridpilot").rglob("_[a-z]*.py"))
]
# For GCC and Clang; MSVC's defaults serve. On Arm they would fuse a * b + c into one instruction,
# which rounds differently, so that ties could fall otherwise than on x86-64.
GCC_FLAGS = ["-O3", "-g0", "-fno-math-errno", "-ffp-contract=off"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}
SHARED = [
    (f"share/gridpilot/{path.parent.as_posix()}", [path.as_posix()])
    for folder in ("config", "examples", "launch", "maps")
    for path in sorted(Path(folder).rglob("*"))
    if path.is_file() and path.suffix != ".pyc"
]
NODES = ("planner", "driver", "map", "simulator")
BAGS = "rosbags>=0.11.11"
YAG_SLAM = "yag-slam", "opencv-python-headless"  # it imports OpenCV, but does not ask for it


def numbers_of(version):
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


# Cython copies 160 kB of its own helpers into every kernel, which adds 6 MB to a running node.
# From 3.1 on, it can write them once, as a module that has no source.
HELPERS = [Extension("gridpilot._cython", [])] if numbers_of(CYTHON) >= [3, 1] else []


def declarations_of(source):
    """Our .pxd files that a source cimports, itself or through another."""
    cimports = r"(?m)^from (?:cython\.cimports\.(gridpilot\S+)|(gridpilot\S+) cimport)"
    for names in re.findall(cimports, source.read_text(encoding="utf-8")):
        declaration = Path("src", "".join(names).replace(".", "/") + ".pxd")
        yield declaration
        yield from declarations_of(declaration)


def remove_stale_c(source):
    """Cython 3.0.8 overlooks a .py file's cimports, and would keep C with a class's old layout."""
    translated = C_FOLDER / source.with_suffix(".c")
    made = translated.stat().st_mtime if translated.exists() else 0
    if any(each.stat().st_mtime > made for each in declarations_of(source)):
        translated.unlink(missing_ok=True)


class BuildKernels(build_ext):
    """Runs Cython only in a build: colcon buries an earlier failure under a traceback."""

    def run(self):
        if numbers_of(CYTHON) < numbers_of(OLDEST_CYTHON):
            raise SystemExit(
                f"gridpilot needs Cython {OLDEST_CYTHON} or newer, and found {CYTHON}. "
                f'Run: python3 -m pip install "cython>={OLDEST_CYTHON}"'
            )
        from Cython.Build import cythonize

        for kernel in KERNELS:
            remove_stale_c(Path(kernel.sources[0]))
        translated = cythonize(
            self.extensions,
            build_dir=str(C_FOLDER),
            include_path=["src"],
            compiler_directives=DIRECTIVES,
            quiet=True,
            **({"shared_utility_qualified_name": HELPERS[0].name} if HELPERS else {}),
        )
        for kernel, result in zip(self.extensions, translated, strict=True):
            kernel.sources = result.sources
        super().run()

    def build_extension(self, kernel):
        if self.compiler.compiler_type != "msvc":
            kernel.extra_compile_args = GCC_FLAGS
        super().build_extension(kernel)


def ros_wheels(distribution, rclpy, messages):
    """ROS 2 for a computer that has none. Never install these over a real one."""
    kinds = (
        "diagnostic-msgs",
        "geometry-msgs",
        "nav-msgs",
        "sensor-msgs",
        "std-srvs",
        "visualization-msgs",
    )
    return [
        f"ros-{distribution}-rclpy[fastrtps]=={rclpy}",
        *(f"ros-{distribution}-{kind}=={messages}" for kind in kinds),
    ]


setup(
    name="gridpilot",
    version="0.1.0",
    description="Plans a path on an occupancy grid and drives a robot along it.",
    license="Apache-2.0",
    python_requires=">=3.10",
    package_dir={"": "src"},
    packages=find_packages("src"),
    package_data={"gridpilot": ["py.typed", "view/*.js", "web/page/*.*", "web/page/*/*.*"]},
    ext_modules=KERNELS + HELPERS,
    cmdclass={"build_ext": BuildKernels},
    options={"build_ext": {"parallel": os.cpu_count()}},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/gridpilot"]),
        ("share/gridpilot", ["package.xml"]),
        # colcon puts executables in lib/gridpilot; colcon.pkg has this hook put that on PATH.
        ("share/gridpilot/hook", ["resource/command_on_path.dsv"]),
        *SHARED,
    ],
    install_requires=[
        "aiohttp>=3.8",
        "click>=8",
        "numpy>=1.21",
        "pillow>=9",
        "psutil>=5.9",
        "pyyaml>=5.4",
        "qrcode>=7.3",
        "rich>=11",
        "scipy>=1.8",
    ],
    extras_require={
        "ros": ros_wheels("jazzy", rclpy="7.1.6", messages="5.3.6"),
        "ros-kilted": ros_wheels("kilted", rclpy="9.1.2", messages="5.5.1"),
        "bags": [BAGS],
        "test": ["pytest>=7,<8", BAGS, "ipykernel", "nbclient", "networkx>=2.4"],
        "dev": [
            f"cython>={OLDEST_CYTHON}",
            "mypy==2.5.0",
            "playwright; platform_machine != 'armv7l'",
            "ruff==0.17.8",
            "setuptools",
            "types-PyYAML",
        ],
        "bench": ["matplotlib", "nano-astar", "pyastar2d", "tcod", "w9-pathfinding", *YAG_SLAM],
    },
    entry_points={
        "console_scripts": [
            "gridpilot = gridpilot.cli.main:main",
            *(f"{node}_node = gridpilot.ros.nodes.{node}:main" for node in NODES),
        ]
    },
)

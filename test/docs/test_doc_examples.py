"""Runs the examples of the README and the manual, each page in order and in a folder of its own.

`python` blocks share a namespace, `console` blocks must print what they show, and the commands
of `sh` blocks must succeed. A command that is not run needs a reason in NOT_RUN. The only files
are the shipped ones, and those that the page shows.
"""

import importlib.util
import re
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property

import click
import pytest
from doc_blocks import PAGES, Block, blocks_of, commands_in, matches, transcript_of
from doc_files import SUFFIXES, save_shown_file
from doc_web import visit

from gridpilot.cli.main import group
from gridpilot.formats.legend import parse_legend

# How a command starts, and why it is not run. One of gridpilot's own is still parsed.
NOT_RUN = {
    "sudo apt": "installs system packages",
    "rosdep": "installs system packages",
    "pip install": "changes the environment that runs the tests",
    "make": "builds or tests this checkout, or installs Gazebo",
    "colcon": "needs a ROS workspace",
    "source": "needs a ROS workspace",
    "ros2": "needs a ROS installation; test/ros runs the launch files where there is one",
    "rviz2": "needs RViz and a screen",
    "python benchmarks/": "takes minutes, and needs the public maps",
}
NODE_CLIENTS = ("goto", "places", "pose", "pause", "resume", "cancel", "save", "doctor")
HAS_ROS = importlib.util.find_spec("rclpy") is not None


def parsed(name, words):
    """The options of a gridpilot command, as click reads them."""
    context = click.Context(group)
    command = group.get_command(context, name)
    assert command, f"there is no command {name}"
    return command.make_context(name, list(words), context).params


class Reader(ExitStack):
    """Follows one page, as its reader would."""

    def __init__(self):
        super().__init__()
        self.variables, self.needed_ros = {}, False

    @cached_property
    def nodes(self):
        from doc_nodes import Nodes

        return self.enter_context(Nodes())

    def follow(self, block):
        if block.language in SUFFIXES:
            save_shown_file(block)
            if block.language == "python":
                self._run_python(block)
        elif block.language == "console":
            for words, shown in transcript_of(block):
                if result := self._run_command(words):
                    assert matches(shown, result[1]), f"it prints:\n{result[1]}"
                    assert (result[0] == 2) == ("Error: " in shown)
        else:
            assert block.language in ("sh", "bash"), f"no rule for a '{block.language}' block"
            for words in commands_in(block.text):
                if result := self._run_command(words):
                    assert result[0] == 0, result[1]

    def _can_use_ros(self):
        self.needed_ros = True
        return HAS_ROS

    def _run_python(self, block):
        code = compile(block.text, block.place, "exec")
        if client := re.search(r'Client\((?:(?:namespace=)?"(\w+)")?', block.text):
            if not self._can_use_ros():
                return
            self.nodes.require(client[1] or "/")
        exec(code, self.variables)
        if client and "outcome" in self.variables:
            assert self.variables["outcome"].arrived, self.variables["outcome"]

    def _run_command(self, words):
        """The exit status and the output, if the command is run to its end."""
        line = " ".join(words)
        print("$", line)
        if words[0] == "--legend":
            assert parse_legend(parsed("solve", ["demo", *words])["legend"])
            return None
        if words[0] == "simulator_node":
            return self.nodes.start_robot(words[2:]) if self._can_use_ros() else None
        options = parsed(words[1], words[2:]) if words[0] == "gridpilot" else None
        if line.startswith(tuple(NOT_RUN)):
            return None
        assert options, "give the reason why this cannot be run in NOT_RUN"
        name, *words = words[1:]
        is_console = name == "web" and (options["console"] or options["namespace"])
        if (is_console or name in ("demo", "run", *NODE_CLIENTS)) and not self._can_use_ros():
            return None
        # A test stays on loopback, and opens no window.
        words = [word.replace("0.0.0.0", "127.0.0.1") for word in words if word != "--open"]
        words = [sys.executable if word == "python" else word for word in words]  # for a mouse
        if name == "web" or (name == "demo" and options["web"]):
            return visit([sys.executable, "-m", "gridpilot", name, *words])
        if name == "run":
            return self.nodes.start(words, options)
        if name in NODE_CLIENTS:
            return self.nodes.talk(name, words, options)
        # Only a human needs these slowed down.
        if name == "demo" or (name in ("drive", "mouse") and options["animate"]):
            words += ["--speed", "10" if name == "demo" else "10000"]
        done = subprocess.run(
            [sys.executable, "-m", "gridpilot", name, *words],
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        assert "Traceback" not in done.stdout
        return done.returncode, done.stdout


@pytest.mark.parametrize("page", [p for p in PAGES if any(blocks_of(p))], ids=lambda p: p.name)
def test_the_examples_of_a_page_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Reader() as reader:
        for block in blocks_of(page):
            print(block.place)
            reader.follow(block)
    if reader.needed_ros and not HAS_ROS:
        pytest.skip("the examples that need ROS 2, or the `ros` extra, were left out")


def test_each_readers_first_command_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readme = PAGES[0].read_text(encoding="utf-8")
    commands = re.findall(r"^\| A .* \| `(gridpilot .*)` \|", readme, re.MULTILINE)
    assert len(commands) == 3
    with Reader() as reader:
        reader.follow(Block("README.md", "sh", "\n".join(commands), ""))
    assert not reader.needed_ros


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_block_is_overlooked(page):
    fences = re.findall(r"^[ >]*(?:```|~~~)", page.read_text(encoding="utf-8"), re.MULTILINE)
    assert len(fences) == 2 * len(list(blocks_of(page)))


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("8 moves\n", "9 moves\n", False),
        ("8 moves\n", "8 moves\nmore\n", False),
        ("8 moves\n...\n", "8 moves\nmore\n", True),
        ("S...G\n", "S.#.G\n", False),
        ("Error: .../a.csv\n", "Error: /maps/a.csv\n", True),
        ("moves    ms\n   12  0.64\n", "moves     ms\n   12  10.20\n", True),
        ("moves    ms\n   12  0.64\n", "moves    ms\n   13  0.64\n", False),
    ],
)
def test_output_is_compared_but_for_timings_and_ellipses(shown, printed, same):
    assert matches(shown, printed) == same

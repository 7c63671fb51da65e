"""For tests of the commands and launch files that start a console beside their nodes."""

import re
from contextlib import suppress

import console_support  # noqa: F401 (puts rig on the path)
import psutil
import pytest
from rig import Program, command_for, until


@pytest.fixture
def start():
    """Starts a gridpilot command by name, or a command line."""
    started = []

    def start_(name, *words, **options):
        command = command_for(name) if isinstance(name, str) else name
        started.append(Program([*command, *map(str, words)], **options))
        return started[-1]

    yield start_
    for program in started:
        if program.process.poll() is None:
            for child in psutil.Process(program.process.pid).children():
                with suppress(psutil.Error):
                    child.kill()
        program.process.kill()
        program.wait()
        print(program.output)
    assert not any("Traceback" in program.output for program in started)


def address_of(program):
    return until(lambda: re.search(r"http://\S+(?=\n)", program.output), 60)[0]


def console_of(program):
    children = psutil.Process(program.process.pid).children()
    (console,) = (child for child in children if "--console" in child.cmdline())
    return console


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def send_goal(page, x, y):
    page.wait("robot", lambda robot: robot["driver"] and robot["map"] and not robot["problems"])
    page.request("goal", x=x, y=y, clock=page.wait("clock")["clock"])

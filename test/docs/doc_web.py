"""Runs the examples that serve a page until Ctrl-C."""

import re
import subprocess

from web.web_support import WAIT, Client


def visit(command):
    """Connect to the address that the command prints, and then end it."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        output = ""
        try:
            while not (link := re.search(r"http://127\S+", output)):
                output += (line := process.stdout.readline())
                assert line, output
            with Client(link[0]) as client:
                client.wait("beat")
                assert "error" not in client.latest, client.latest["error"]
        finally:
            process.terminate()
        output += process.communicate(timeout=WAIT)[0]
    assert "Traceback" not in output, output

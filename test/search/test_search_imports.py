"""The searches stand below the drawing code, and the errors below everything."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[2] / "src/gridpilot"


def packages_imported_by(file):
    """The parts of gridpilot that a file imports anywhere, also in functions or only for types."""
    names = []
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names += [prefix + alias.name for alias in node.names]
    paths = (name.removeprefix("cython.cimports.").split(".") for name in names)
    return {path[1] for path in paths if path[0] == "gridpilot"}


@pytest.mark.parametrize(
    ("files", "allowed"),
    [
        ("errors.py", set()),
        ("grid/*.py", {"errors", "geometry", "grid"}),
        ("search/*.py", {"errors", "formats", "grid", "search", "settings"}),
    ],
)
def test_imports_only_lead_downwards(files, allowed):
    imported = [packages_imported_by(file) for file in PACKAGE.glob(files)]
    assert imported
    assert set().union(*imported) <= allowed


def test_a_route_draws_itself_after_a_bare_import_that_loads_no_drawing_library():
    script = """
import sys
import gridpilot
route = gridpilot.Planner(gridpilot.Grid.from_array([[0, 0]])).plan((0, 0), (0, 1))
print(sorted({"PIL", "rich", "gridpilot.view"} & set(sys.modules)), route._repr_png_()[1:4])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] b'PNG'\n"

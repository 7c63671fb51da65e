"""A helper process imports what its parent would, wherever it is started."""

import json
from subprocess import PIPE

from gridpilot.child_process import start_module

REPORTER = """import json, os, random, sys
print(json.dumps([__name__, sys.argv[1:], random.__file__, os.environ["COLOUR"]]))"""


def test_a_child_ignores_the_modules_in_its_working_folder(tmp_path, monkeypatch):
    for name, text in ("ours/reporter.py", REPORTER), ("theirs/random.py", "raise SystemExit(9)"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path / "ours")
    options = {"cwd": tmp_path / "theirs", "stdout": PIPE, "environment": {"COLOUR": "red"}}
    with start_module("reporter", "a b", "-c", **options) as child:
        name, arguments, random_file, colour = json.load(child.stdout)
    assert (name, arguments, colour) == ("__main__", ["a b", "-c"], "red")
    assert str(tmp_path) not in random_file

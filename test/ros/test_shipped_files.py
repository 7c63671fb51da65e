import runpy
from pathlib import Path

import yaml

from gridpilot.ros.settings import known_settings

ROOT = Path(__file__).parents[2]


def test_the_parameter_page_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "update_parameters.py"))
    assert script["PAGE"].read_text() == script["page"](), "run python docs/update_parameters.py"


def test_the_parameter_file_holds_only_defaults():
    values = yaml.safe_load((ROOT / "config" / "gridpilot.yaml").read_bytes())["/**"]
    given = values["ros__parameters"]
    assert given == {name: known_settings()[name].default for name in given}

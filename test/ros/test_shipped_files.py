import runpy
from pathlib import Path

import yaml

from gridpilot.ros.settings import NODES, known_settings

ROOT = Path(__file__).parents[2]


def test_the_parameter_page_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "update_parameters.py"))
    assert script["PAGE"].read_text() == script["page"](), "run python docs/update_parameters.py"


def test_the_parameter_file_holds_only_defaults():
    values = yaml.safe_load((ROOT / "config" / "gridpilot.yaml").read_bytes())["/**"]
    given = values["ros__parameters"]
    assert given == {name: known_settings()[name].default for name in given}


def test_the_parameter_file_of_release_0_1_reaches_every_node_whole(rig):
    from rcl_interfaces.srv import GetParameters
    from rclpy.parameter import parameter_value_to_python

    file = ROOT / "test" / "release" / "0.1" / "parameters.yaml"
    stored, found = yaml.safe_load(file.read_bytes())["/**"]["ros__parameters"], {}
    for node, kinds in NODES.items():
        rig.start(node, ros=("--params-file", file), map="demo")
        names = [each.name for kind in kinds for each in kind.describe() if each.name in stored]
        values = rig.call(GetParameters, f"{node}/get_parameters", names=names).values
        found |= dict(zip(names, map(parameter_value_to_python, values), strict=True))
    assert found == stored

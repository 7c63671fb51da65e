import pytest

from gridpilot.cli.drive_output import Output
from gridpilot.sim.report import Report
from gridpilot.sim.scenario import load_scenario
from gridpilot.sim.settings import ScenarioSettings


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    ("arrived", "contacts", "status"), [(True, 0, 0), (True, 1, 1), (False, 0, 1)]
)
def test_a_drive_succeeds_only_if_it_arrives_with_no_contact(arrived, contacts, status, as_json):
    options = dict.fromkeys(("log", "picture", "save_map", "unknown"))
    scenario = load_scenario("dead_end", ScenarioSettings())
    output = Output({**options, "robot": "burger", "as_json": as_json}, scenario, "dead_end")
    with pytest.raises(SystemExit) as ended:
        output.finish(Report(arrived, "", scenario.goal, contacts, 0.0, [[0.0] * 5]), None)
    assert ended.value.code == status

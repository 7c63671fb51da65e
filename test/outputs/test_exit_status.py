import pytest

from gridpilot import Grid, save_map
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


def test_a_drive_that_enters_a_keep_out_zone_fails_and_says_so(tmp_path, capsys):
    save_map(Grid.from_array([[1]], 1.0, (1, 0, 0)), mask := tmp_path / "mask.yaml")
    options = dict.fromkeys(("log", "picture", "save_map", "unknown", "as_json"))
    scenario = load_scenario("dead_end", ScenarioSettings())
    output = Output({**options, "robot": "burger", "keepout": str(mask)}, scenario, "dead_end")
    log = [[0.0, x, 0.5, 0.0, 0.1] for x in (0.5, 0.9)]
    with pytest.raises(SystemExit) as ended:
        output.finish(Report(True, "", scenario.goal, 0, 0.0, log), None)
    assert ended.value.code == 1 and "1 entry into a keep-out zone" in capsys.readouterr().out

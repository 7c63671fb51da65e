"""The SDF text, read back as Gazebo would read it. Gazebo itself is not needed."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

import gridpilot
from gridpilot.geometry import Pose
from gridpilot.robot.model import load_robot, presets
from gridpilot.share import share_dir
from gridpilot.sim.gazebo import world
from gridpilot.sim.gazebo.model import robot_sdf
from gridpilot.sim.gazebo.world import boxes, world_sdf


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


def solid_at(sdf, points):
    model = ElementTree.fromstring(sdf).find("world/model[@name='map']")
    x, y, *_, yaw = numbers(model, "pose")
    local = np.array([Pose(x, y, yaw).inverse().compose(Pose(*point))[:2] for point in points])
    inside = np.zeros(len(points), bool)
    for box in model.iterfind("link[@name='walls']/collision"):
        centre, size = numbers(box, "pose")[:2], numbers(box, "geometry/box/size")[:2]
        inside |= (2 * abs(local - centre) < size).all(axis=1)
    return inside


@pytest.mark.parametrize("seed", range(12))
def test_the_world_is_solid_exactly_on_walls_unknown_cells_and_the_rim(seed):
    random = np.random.default_rng(seed)
    occupancy = random.choice(np.int8([0, 0, 10, 70, 100, -1]), random.integers(1, 15, 2))
    grid = gridpilot.Grid(occupancy, 0.05, Pose(*random.uniform(-3, 3, 3)))
    expected = np.pad(np.isin(occupancy, [70, 100, -1]), 1, constant_values=True)
    cells = np.argwhere(np.ones_like(expected)) - 1 + random.uniform(-0.49, 0.49, 2)
    assert (solid_at(world_sdf(grid), grid.cells_to_world(cells)) == expected.ravel()).all()


def test_crossing_walls_are_one_box_each():
    lattice = np.zeros((101, 101), bool)
    lattice[::10] = lattice[:, ::10] = True
    assert len(list(boxes(lattice))) == 22


def test_a_maze_has_its_start_at_the_origin_and_room_for_the_default_robot():
    rim = [(0.124 * math.cos(angle), 0.124 * math.sin(angle)) for angle in range(7)]
    assert not solid_at(world_sdf(gridpilot.load_map("demo")), rim).any()


def test_a_map_of_too_many_boxes_is_refused(monkeypatch):
    monkeypatch.setattr(world, "MAX_BOXES", 50)
    with pytest.raises(gridpilot.BadInput, match="over 50 boxes"):
        world_sdf(gridpilot.Grid.from_array(np.indices((20, 20)).sum(axis=0) % 2))


@pytest.mark.parametrize("name", presets())
def test_a_model_has_its_presets_size_drive_and_lidar(name):
    robot = load_robot(name)
    model = ElementTree.fromstring(robot_sdf(robot, Pose()))
    assert numbers(model, ".//collision[@name='body']//radius") == [robot.radius]
    assert ("mecanum" in model.find("plugin").get("filename")) == robot.holonomic
    x, y, *_, yaw = numbers(model, ".//sensor[@name='lidar']/pose")
    assert (x, y, yaw) == robot.lidar_mount
    for wheel in model.iterfind(".//collision[@name='tyre']/.."):
        reach = math.hypot(*numbers(wheel, "pose")[:2]) + numbers(wheel, ".//sphere/radius")[0]
        assert reach < robot.radius


@pytest.mark.parametrize("name", ["burger", "omni"])
def test_the_model_has_every_topic_that_the_bridges_expect_and_downloads_nothing(name):
    sdf = world_sdf(gridpilot.load_map("demo"), robot_sdf(load_robot(name), Pose()))
    elements = list(ElementTree.fromstring(sdf).iter())
    topics = {"/clock", *(f"/{each.text}" for each in elements if each.tag.endswith("topic"))}
    table = yaml.safe_load((share_dir() / "config/gazebo/topics.yaml").read_bytes())
    assert {row["gz_topic_name"] for row in table} <= topics
    assert not [each for each in elements if each.tag in ("uri", "include")]

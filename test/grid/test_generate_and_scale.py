from dataclasses import replace

import networkx
import numpy as np
import pytest

from gridpilot import Grid, generate_maze, load_map
from gridpilot.formats.any_text import text_of
from gridpilot.grid.scale import at_scale

MOUSE = replace(generate_maze(9, 11), thin_walls=True)


def floor_graph(grid):
    graph = networkx.grid_2d_graph(*grid.shape)
    graph.remove_nodes_from(map(tuple, np.argwhere(grid.blocked())))
    return graph


@pytest.mark.parametrize("shape", [(3, 5), (5, 3), (10, 14), (21, 41)])
def test_perfect_maze_is_a_tree_of_the_size_asked_for(shape):
    for seed in range(5):
        maze = generate_maze(*shape, seed)
        graph = floor_graph(maze)
        assert maze.shape == shape and networkx.is_tree(graph)
        assert maze.start in graph and maze.goals[0] in graph and maze.start != maze.goals[0]


def test_more_loops_open_more_walls_but_never_the_outer_one():
    mazes = [generate_maze(21, 21, 1, loops) for loops in (0, 0.001, 0.3, 1)]
    cycles = [len(networkx.cycle_basis(floor_graph(maze))) for maze in mazes]
    assert 0 == cycles[0] < cycles[1] < cycles[2] < cycles[3] == 81
    assert mazes[3].occupancy[[0, -1]].all() and mazes[3].occupancy[:, [0, -1]].all()


def test_a_seed_names_one_maze():
    rows = [
        "###########",
        "#.....#..G#",
        "#####.#.#.#",
        "#...#.....#",
        "#.###.###.#",
        "#S........#",
        "###########",
    ]
    assert text_of(generate_maze(7, 11, 4, 0.1)).decode().split() == rows
    assert text_of(generate_maze(7, 11, 5, 0.1)).decode().split() != rows


@pytest.mark.parametrize(("radius", "size"), [(0.07, 0.2), (0.124, 0.4), (0.267, 0.8)])
def test_default_cells_fit_the_robot_and_the_start_is_the_origin(radius, size):
    grid = at_scale(load_map("dead_end"), radius)
    assert grid.resolution == grid.pitch == size
    assert grid.cell_to_world(*grid.start) == pytest.approx((0, 0))


def test_map_with_a_scale_keeps_it():
    grid = Grid.from_array([[0]], 0.05)
    assert at_scale(grid, 1, 2) is grid


def test_micromouse_walls_are_12_mm_thick_and_180_mm_apart():
    grid = at_scale(MOUSE, 0.045)
    assert (grid.pitch, grid.resolution) == pytest.approx((0.18, 0.012))
    for side in (-1, 1):
        assert not grid.blocked()[grid.world_to_cell(side * 0.083, -0.083)]
        assert grid.blocked()[grid.world_to_cell(side * 0.085, -0.085)]
    assert grid.cell_to_world(*grid.goals[0]) == pytest.approx((0.72, 0.54), abs=0.0061)


def test_micromouse_maze_grows_for_a_large_robot():
    assert at_scale(MOUSE, 0.124).pitch == 0.4

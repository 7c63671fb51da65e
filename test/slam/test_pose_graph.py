import math

import numpy as np
import pytest
from scipy.optimize import least_squares

from gridpilot.geometry import Pose, wrap
from gridpilot.slam.pose_graph import Edge, PoseGraph

SIGMAS = np.array((0.02, 0.02, 0.01))
COVARIANCE = np.diag(SIGMAS**2)
SIDES = 24
STEP = Pose(1, 0, math.tau / SIDES)


def circle(laps, seed, noise=1.0):
    """A graph of noisy steps round a circle, and the true poses."""
    rng, graph, truth = np.random.default_rng(seed), PoseGraph(), [Pose(3, -2, 1)]
    graph.extend(truth[0], COVARIANCE)
    edges = []
    for node in range(1, laps * SIDES + 1):
        truth.append(truth[-1].compose(STEP))
        edges.append(Edge(node - 1, node, Pose(*rng.normal(STEP, noise * SIGMAS)), COVARIANCE))
        graph.extend(edges[-1].pose, COVARIANCE)
    return graph, truth, edges


def laps_meet(count):
    return [Edge(node, node + SIDES, Pose(), COVARIANCE) for node in range(count)]


def worst_error(graph, truth):
    return max(graph[node].distance(pose) for node, pose in enumerate(truth))


@pytest.mark.parametrize("seed", range(3))
def test_with_small_errors_it_is_ordinary_least_squares(seed):
    graph, truth, edges = circle(1, seed, noise=0.2)
    graph.tie(laps_meet(1))
    graph.optimize(trusted=1)

    def residuals(values):
        poses = [truth[0], *(Pose(*row) for row in values.reshape(-1, 3))]
        for earlier, later, pose, _ in edges + laps_meet(1):
            x, y, yaw = poses[earlier].inverse().compose(poses[later])
            yield from np.array((x - pose.x, y - pose.y, wrap(yaw - pose.yaw))) / SIGMAS

    best = least_squares(lambda values: list(residuals(values)), np.ravel(truth[1:])).x
    assert np.abs(graph.poses[1:, :2] - best.reshape(-1, 3)[:, :2]).max() < 0.002
    assert graph[0] == truth[0]


@pytest.mark.parametrize("is_closed", [False, True])
def test_the_gains_say_how_far_an_error_in_one_step_moves_the_solution(is_closed):
    def solved(error):
        graph = PoseGraph()
        graph.extend(Pose(1, 2, 3), COVARIANCE)
        for node in range(SIDES):
            step = np.array((1, 0, math.tau / SIDES)) + error * (node == 4)
            graph.extend(Pose(*step), COVARIANCE)
        graph.tie([Edge(0, SIDES, Pose(), COVARIANCE)] * is_closed)
        graph.optimize()
        return graph

    gain = solved(0).gains(2, 9)[4]
    for error in 1e-4 * np.eye(3):
        moved = np.subtract(solved(error).between(2, 9), solved(0).between(2, 9))
        assert moved == pytest.approx(gain @ error, abs=1e-6)


def test_a_wrong_loop_is_outvoted_and_dropped():
    graph, truth, _ = circle(2, 0)
    graph.tie(laps_meet(SIDES))
    graph.optimize(trusted=SIDES)
    right = worst_error(graph, truth)
    graph.tie([Edge(3, 38, Pose(), COVARIANCE)])
    graph.optimize(trusted=1)
    assert worst_error(graph, truth) < right + 0.01
    graph.drop_outliers()
    assert 38 not in graph.neighbours(3)


@pytest.mark.parametrize("nodes", [3, 10])
def test_the_spread_is_that_of_many_noisy_drives(nodes):
    graphs = [circle(1, seed)[0] for seed in range(150)]
    ends = np.array([graph.poses[nodes] for graph in graphs])
    metres, radians = graphs[0].spread(nodes)
    assert metres[0] == pytest.approx(math.sqrt(ends[:, :2].var(axis=0).sum()), rel=0.2)
    assert radians[0] == pytest.approx(np.unwrap(ends[:, 2]).std(), rel=0.2)


def test_a_loop_shrinks_the_spread_even_beside_a_worse_edge():
    graph, *_ = circle(1, 0, noise=0)
    graph.tie([Edge(0, SIDES, Pose(), 1e4 * COVARIANCE), *laps_meet(1)])
    assert graph.spread(SIDES)[1][0] == pytest.approx(SIGMAS[2], rel=0.01)


def test_the_surprise_of_a_true_loop_is_that_of_three_normal_errors():
    squares = [circle(1, seed)[0].surprise(laps_meet(1)[0]) ** 2 for seed in range(100)]
    assert np.mean(squares) == pytest.approx(3, rel=0.25)


def test_a_steady_bend_stays_within_its_bound():
    straight, bent = PoseGraph(), PoseGraph()
    for _ in range(20):
        straight.extend(Pose(2), COVARIANCE)
        bent.extend(Pose(2, 0, 0.002), COVARIANCE)
    metres, radians = (0.001 * each[0] for each in straight.bend(19))
    x, y, turn = straight.between(0, 19).inverse().compose(bent.between(0, 19))
    assert (math.hypot(x, y), turn) == pytest.approx((metres, radians), rel=0.01)


def test_only_a_turn_and_a_shift_that_go_together_are_put_down_to_a_bend():
    straight, bent = PoseGraph(), PoseGraph()
    for _ in range(20):
        straight.extend(Pose(2), COVARIANCE / 100)
        bent.extend(Pose(2, 0, 0.002), COVARIANCE / 100)
    edge = Edge(0, 19, bent.between(0, 19), COVARIANCE / 100)
    assert straight.surprise(edge, 0.001) < 1.5
    assert straight.surprise(edge) > 5
    assert straight.surprise(edge._replace(pose=edge.pose._replace(yaw=0)), 0.001) > 5

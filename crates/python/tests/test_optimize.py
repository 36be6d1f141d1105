import pickle

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import Bounds, LinearConstraint, NonlinearConstraint, rosen
from scipy.sparse import csr_array

import widemargin as wm

BOX = [(-5, 5), (-5, 5)]


def test_finds_the_minimum_within_the_budget():
    points = []
    best = wm.minimize(lambda x: points.append(x) or rosen(x), BOX, max_evaluations=1500, seed=1)
    assert_allclose(best.x, [1, 1], atol=1e-4)
    assert (best.fun, best.nfev, best.success) == (rosen(best.x), 1500, True)
    assert best.message == "the evaluation limit was reached"
    assert len(points) == 1500
    assert np.abs(points).max() <= 5


def test_every_interface_gives_the_same_result():
    settings = {"max_evaluations": 300, "seed": 3}
    expected = wm.minimize(rosen, BOX, **settings).x
    swarm = wm.Swarm(Bounds([-5, -5], 5), **settings)
    while (points := swarm.ask()) is not None:
        swarm = pickle.loads(pickle.dumps(swarm))
        swarm.tell([rosen(x) for x in points])
    assert_array_equal(swarm.result().x, expected)
    assert_array_equal(
        wm.minimize(lambda X: rosen(X.T), BOX, vectorized=True, **settings).x, expected
    )
    with parallel_config(backend="threading"):
        assert_array_equal(wm.minimize(rosen, BOX, n_jobs=2, **settings).x, expected)
    assert wm.minimize(rosen, BOX, max_evaluations=300, seed=4).x.tolist() != expected.tolist()


def test_mixed_axes_and_constraints():
    def compute_price(x, wires):
        return wires[int(x[0])][0] * x[1] + 0.1 * x[2]

    def compute_power_deficit(x, wires):
        return 900 - x[2] ** 2 * wires[int(x[0])][1] * x[1]

    wires = [(3, 1), (2, 0.5), (5, 4)]
    axes = [wm.Categorical(wires), wm.Integer(1, 20), wm.Real(0.1, 10, log=True)]
    best = wm.minimize(compute_price, axes, args=(wires,), constraints=compute_power_deficit)
    assert_allclose(best.x, [2, 3, np.sqrt(900 / 12)], atol=1e-3)


def test_start_and_target_end_the_search_immediately():
    best = wm.minimize(rosen, BOX, x0=[1, 1], target=0)
    assert (best.x.tolist(), best.nit, best.message) == ([1, 1], 1, "the target was reached")


def test_callback_ends_the_search():
    best = wm.minimize(rosen, BOX, callback=lambda result: result.nit == 3)
    assert (best.nit, best.message) == (3, "the callback ended the search")


def test_no_finite_cost_is_no_success():
    best = wm.minimize(lambda x: np.nan, BOX, max_evaluations=50)
    assert (best.success, best.x, best.message) == (False, None, "no finite cost in 50 evaluations")


def test_exception_of_the_objective_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        wm.minimize(lambda x: 1 / 0, BOX)


@pytest.mark.parametrize(
    ("f", "bounds", "options", "message"),
    [
        (rosen, [(1, 0)], {}, "lower bound 1 is above"),
        (rosen, [(0, None)], {}, r"bounds\[0\]"),
        (rosen, [(0, np.inf)], {}, "finite"),
        (rosen, [], {}, "number of axes"),
        (rosen, BOX, {"max_evaluations": -1}, "max_evaluations"),
        (rosen, BOX, {"max_time": -1}, "max_time"),
        (rosen, BOX, {"x0": [9, 9]}, "starting point 0"),
        (lambda x: None, BOX, {}, "one real number"),
        (lambda x: x, BOX, {}, "one real number"),
        (lambda X: [0.0], BOX, {"vectorized": True}, "given 1 costs"),
        (rosen, BOX, {"constraints": lambda x: None}, "real numbers"),
        (rosen, BOX, {"constraints": LinearConstraint([1], 0, 1)}, "1 coefficients for 2 axes"),
        (rosen, BOX, {"constraints": LinearConstraint([1, 1], 11)}, "found no point"),
        (rosen, BOX, {"constraints": NonlinearConstraint(sum, 1, 0)}, "lb=1 and ub=0"),
        (rosen, BOX, {"constraints": NonlinearConstraint(sum, [0, 0], 1)}, "its lb has 2"),
        (rosen, BOX, {"constraints": NonlinearConstraint(sum, 0, 1, keep_feasible=True)}, "keep_"),
        (rosen, BOX, {"equality_tolerance": -1}, "equality_tolerance"),
        (rosen, BOX, {"archive_size": 10}, "archive_size"),
    ],
)
def test_invalid_input_raises_value_error(f, bounds, options, message):
    with pytest.raises(ValueError, match=message):
        wm.minimize(f, bounds, **options)


def test_constraint_of_unknown_type_raises_type_error():
    with pytest.raises(TypeError, match=r"constraints\[0\]"):
        wm.minimize(rosen, BOX, constraints={"type": "eq"})


def test_nonlinear_equality_gives_the_optimal_can():
    volume = NonlinearConstraint(lambda x: np.pi * x[0] ** 2 * x[1], 330, 330)
    best = wm.minimize(
        lambda x: 2 * np.pi * x[0] * (x[0] + x[1]), [(0.5, 20), (0.5, 40)], constraints=volume
    )
    radius = (330 / (2 * np.pi)) ** (1 / 3)
    assert_allclose(best.x, [radius, 2 * radius], rtol=1e-4)
    assert best.equalities.tolist() == [volume.fun(best.x) - 330]
    assert abs(best.equalities[0]) <= 1e-4


@pytest.mark.parametrize("vectorized", [False, True])
@pytest.mark.parametrize("matrix_type", [np.array, csr_array])
def test_all_kinds_of_constraint_combine(vectorized, matrix_type):
    def compute_cost(x, centre):
        assert_allclose(x.sum(axis=-1), 1, atol=1e-12)
        return ((x - centre) ** 2).sum(axis=-1)

    constraints = [
        LinearConstraint(matrix_type([[1, 1, 1, 1]]), 1, 1),
        NonlinearConstraint(lambda x: x[..., :2] ** 3, [1, -1], [8, -1]),
        lambda x, centre: x[..., 2] - centre,
    ]
    best = wm.minimize(
        compute_cost,
        BOX * 2,
        args=(0,),
        constraints=constraints,
        vectorized=vectorized,
        equality_tolerance=1e-9,
        max_evaluations=1000,
    )
    assert_allclose(best.x, [1, -1, 0, 1], atol=1e-6)
    assert_allclose(best.inequalities, [0, -7, 0], atol=1e-5)
    assert_allclose(best.linear_constraints, [1])


def test_tell_takes_inequalities_and_equalities():
    swarm = wm.Swarm(BOX, max_evaluations=500)
    while (points := swarm.ask()) is not None:
        swarm.tell(points[:, 0], -points[:, 1] + 0.6, equalities=(points**2).sum(axis=1) - 1)
    assert_allclose(swarm.result().x, [-0.8, 0.6], atol=1e-3)


def compute_distances(x):
    return np.stack([((x - centre) ** 2).sum(axis=-1) for centre in (0, 2)], axis=-1)


def test_pareto_set_is_the_feasible_part_of_the_segment_between_the_minima():
    constraint = LinearConstraint([1, 1], ub=3)
    front = wm.minimize_pareto(compute_distances, BOX, constraints=constraint, archive_size=30)
    assert_array_equal(front.fun, compute_distances(front.x))
    assert front.x.shape == (30, 2)
    assert_allclose(front.x[:, 0], front.x[:, 1], atol=0.3)
    assert_allclose(front.linear_constraints[[0, -1], 0], [0, 3], atol=0.1)


def test_pareto_search_without_a_feasible_point_is_no_success():
    front = wm.minimize_pareto(compute_distances, BOX, constraints=lambda x: 1, max_evaluations=50)
    assert (front.success, front.x, front.fun) == (False, None, None)
    with pytest.raises(ValueError, match="a sequence of real numbers"):
        wm.minimize_pareto(rosen, BOX)


@pytest.mark.parametrize(
    ("swarm_type", "objective"), [(wm.Swarm, rosen), (wm.ParetoSwarm, compute_distances)]
)
def test_trials_are_told_out_of_order_across_a_pickle(swarm_type, objective):
    swarm = swarm_type(BOX, max_evaluations=200)
    for _ in range(30):
        swarm.ask_one()
    while trials := swarm.pending_trials:
        trial = trials[len(trials) // 2]
        swarm = pickle.loads(pickle.dumps(swarm))
        swarm.tell_one(trial.id, objective(trial.x), 0.5 - trial.x[0])
        swarm.ask_one()
    result = swarm.result()
    assert result.nfev == 200
    assert_array_equal(result.fun, objective(result.x))
    assert_array_equal(result.inequalities, 0.5 - result.x[..., :1])
    with pytest.raises(ValueError, match="trial 0 is not pending"):
        swarm.tell_one(0, objective(np.zeros(2)))

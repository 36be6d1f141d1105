"""Measures the inverted generational distance (IGD) on the ZDT, DTLZ and WFG suites."""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray
from pymoo.algorithms.moo.cmopso import CMOPSO
from pymoo.algorithms.moo.mopso_cd import MOPSO_CD
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.util.ref_dirs import get_reference_directions
from scipy.stats import gmean

Array = NDArray[np.float64]

EVALUATIONS = 5000
REFERENCE_SIZE = 1000

SUITES: dict[str, list[tuple[str, dict[str, int]]]] = {
    "zdt": [(f"zdt{number}", {}) for number in (1, 2, 3, 4, 6)],
    "dtlz": [(f"dtlz{number}", {}) for number in range(1, 8)],
    "wfg2": [(f"wfg{number}", {"n_var": 12, "n_obj": 2}) for number in range(1, 10)],
    "wfg3": [(f"wfg{number}", {"n_var": 12, "n_obj": 3}) for number in range(1, 10)],
}


def create_position_grid(objective_count: int) -> Array:
    """Return a grid over the unit cube of the parameters that move a point along the front."""
    ticks = np.linspace(0, 1, 5000 if objective_count == 2 else 150)
    return np.stack(np.meshgrid(*[ticks] * (objective_count - 1))).reshape(objective_count - 1, -1)


def compute_wfg_shape(name: str, objective_count: int) -> Array:
    """Return the unscaled front of WFG1, WFG2 or WFG3, from their shape functions."""
    x = create_position_grid(objective_count)
    if name == "wfg3":
        x[1:] = 0.5
        rising, falling = x, 1 - x
    else:
        rising, falling = 1 - np.cos(x * np.pi / 2), 1 - np.sin(x * np.pi / 2)
    shape = [rising[:index].prod(axis=0) * falling[index] for index in range(len(x))]
    if name == "wfg1":
        shape[0] = 1 - x[0] + np.sin(10 * np.pi * x[0]) / (10 * np.pi)
    if name == "wfg2":
        shape[0] = 1 - x[0] * np.cos(5 * np.pi * x[0]) ** 2
    return np.column_stack([rising.prod(axis=0), *reversed(shape)])


def select_evenly(front: Array) -> Array:
    """Return non-dominated points of `front` by farthest-point sampling."""
    front = moocore.filter_dominated(front)
    distances = np.full(len(front), np.inf)
    indices = []
    for _ in range(min(REFERENCE_SIZE, len(front))):
        indices.append(int(distances.argmax()))
        distances = np.minimum(distances, np.linalg.norm(front - front[indices[-1]], axis=1))
    return front[indices]


def compute_reference_front(name: str, problem: Any) -> Array:
    """Derive the true front. pymoo would download some of these, and sample others at random."""
    if name.startswith("zdt"):
        return np.asarray(problem.pareto_front(REFERENCE_SIZE))
    if name in ("dtlz5", "dtlz6", "dtlz7"):
        positions = create_position_grid(problem.n_obj).T
        optimum = 0.5 if name == "dtlz5" else 0
        distances = np.full((len(positions), problem.n_var - positions.shape[1]), optimum)
        return select_evenly(problem.evaluate(np.hstack([positions, distances])))
    partition_count = REFERENCE_SIZE if problem.n_obj == 2 else 43
    directions = get_reference_directions("uniform", problem.n_obj, n_partitions=partition_count)
    if name.startswith("dtlz"):
        return np.asarray(problem.pareto_front(directions))
    if name in ("wfg1", "wfg2", "wfg3"):
        return select_evenly(compute_wfg_shape(name, problem.n_obj) * problem.S)
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True) * problem.S)


def run_widemargin(problem: Any, seed: int) -> Array:
    bounds = list(zip(problem.xl, problem.xu, strict=True))
    result = import_module("widemargin").minimize_pareto(
        problem.evaluate, bounds, vectorized=True, max_evaluations=EVALUATIONS, seed=seed
    )
    return np.asarray(result.fun)


def run_pymoo(algorithm: Callable[[], Any], problem: Any, seed: int) -> Array:
    return np.asarray(minimize(problem, algorithm(), ("n_eval", EVALUATIONS), seed=seed).F)


OPTIMIZERS: dict[str, Callable[[Any, int], Array]] = {
    "widemargin": run_widemargin,
    "nsga2": partial(run_pymoo, NSGA2),
    "cmopso": partial(run_pymoo, CMOPSO),
    "mopso-cd": partial(run_pymoo, MOPSO_CD),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--optimizers", nargs="+", choices=OPTIMIZERS, default=list(OPTIMIZERS))
    parser.add_argument("--seeds", type=int, nargs=2, default=[1, 3], metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    warnings.simplefilter("ignore")
    for optimizer in options.optimizers:
        all_distances = []
        for suite, members in SUITES.items():
            print(f"{optimizer:<12}", end="")
            for name, arguments in members:
                problem = get_problem(name, **arguments)
                reference = compute_reference_front(name, problem)
                fronts = [OPTIMIZERS[optimizer](problem, seed) for seed in seeds]
                all_distances.append(gmean([moocore.igd(front, reference) for front in fronts]))
                print(f" {name}:{all_distances[-1]:.4f}", end="", flush=True)
            print(f"\n{optimizer:<12} {suite}: {gmean(all_distances[-len(members) :]):.4f}")
        print(f"{optimizer:<12} all: {gmean(all_distances):.4f}")


if __name__ == "__main__":
    main()

"""Counts the runs that solve constrained problems: CEC 2006 (g1-g24) and four designs."""

import argparse
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from constrained_problems import SUITES, Array, Problem
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.isres import ISRES
from pymoo.algorithms.soo.nonconvex.sres import SRES
from pymoo.core.problem import Problem as PymooProblem
from pymoo.optimize import minimize
from scipy.optimize import NonlinearConstraint, differential_evolution

EVALUATIONS_PER_DIMENSION = 2000
EQUALITY_TOLERANCE = 1e-4
SCIPY_POPULATION_PER_DIMENSION = 15


class Solved(Exception):
    """A feasible point has reached the target cost."""


class Run:
    """One seeded run. Every optimiser evaluates through it, so all have one success criterion."""

    def __init__(self, problem: Problem, seed: int) -> None:
        self.problem = problem
        self.seed = seed
        self.dimension = len(problem.lower)
        self.budget = EVALUATIONS_PER_DIMENSION * self.dimension

    def evaluate(self, points: Array) -> tuple[Array, Array, Array]:
        """Return the costs, inequalities and equalities, with a row for each point."""
        # SciPy's polish steps outside the box, where some problems are undefined.
        points = np.clip(points, self.problem.lower, self.problem.upper)
        points = np.where(self.problem.is_integer, np.round(points), points)
        costs, inequalities, equalities = self.problem.evaluate(points)
        is_feasible = (inequalities <= 0).all(axis=1)
        is_feasible &= (np.abs(equalities) <= EQUALITY_TOLERANCE).all(axis=1)
        if (is_feasible & (costs <= self.problem.target)).any():
            raise Solved
        return costs, inequalities, equalities

    def evaluate_as_inequalities(self, points: Array) -> tuple[Array, Array]:
        """Return the costs and constraints, with each equality as two inequalities."""
        costs, inequalities, equalities = self.evaluate(points)
        bands = [equalities - EQUALITY_TOLERANCE, -equalities - EQUALITY_TOLERANCE]
        return costs, np.hstack([inequalities, *bands])


def run_widemargin(run: Run) -> None:
    widemargin = import_module("widemargin")
    problem = run.problem
    axes = [
        widemargin.Integer(int(low), int(high)) if is_integer else (low, high)
        for low, high, is_integer in zip(
            problem.lower, problem.upper, problem.is_integer, strict=True
        )
    ]
    swarm = widemargin.Swarm(axes, max_evaluations=run.budget, seed=run.seed)
    while (points := swarm.ask()) is not None:
        costs, inequalities, equalities = run.evaluate(points)
        swarm.tell(costs, inequalities, equalities=equalities)


def run_scipy(run: Run) -> None:
    """Run differential evolution for the whole budget. Its polish is not charged to the budget."""

    def evaluate_columns(output_index: int, x: Array) -> Any:
        values = run.evaluate_as_inequalities(np.atleast_2d(x.T))[output_index]
        return values[0] if x.ndim == 1 else values.T

    differential_evolution(
        partial(evaluate_columns, 0),
        list(zip(run.problem.lower, run.problem.upper, strict=True)),
        constraints=NonlinearConstraint(partial(evaluate_columns, 1), -np.inf, 0),
        integrality=run.problem.is_integer,
        maxiter=EVALUATIONS_PER_DIMENSION // SCIPY_POPULATION_PER_DIMENSION - 1,
        tol=0,
        rng=run.seed,
        vectorized=True,
        updating="deferred",
    )


def run_pymoo(algorithm: Callable[[], Any], run: Run) -> None:
    class Adapter(PymooProblem):
        def _evaluate(self, x: Array, out: dict[str, Array], *args: Any, **kwargs: Any) -> None:
            out["F"], out["G"] = run.evaluate_as_inequalities(x)

    lower, upper = run.problem.lower, run.problem.upper
    constraint_count = run.evaluate_as_inequalities(lower[np.newaxis])[1].shape[1]
    adapter = Adapter(n_var=run.dimension, n_ieq_constr=constraint_count, xl=lower, xu=upper)
    minimize(adapter, algorithm(), ("n_eval", run.budget), seed=run.seed)


OPTIMIZERS: dict[str, Callable[[Run], None]] = {
    "widemargin": run_widemargin,
    "scipy-de": run_scipy,
    # The default DE has too large a population and too little crossover for this budget.
    "pymoo-de": partial(run_pymoo, partial(DE, pop_size=30, variant="DE/rand/1/bin", CR=0.9)),
    "pymoo-ga": partial(run_pymoo, GA),
    "pymoo-sres": partial(run_pymoo, SRES),
    "pymoo-isres": partial(run_pymoo, ISRES),
}


def is_solved(optimizer: Callable[[Run], None], run: Run) -> bool:
    with suppress(Solved):
        optimizer(run)
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--optimizers", nargs="+", choices=OPTIMIZERS, default=list(OPTIMIZERS))
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--seeds", type=int, nargs=2, default=[1, 10], metavar=("FIRST", "LAST"))
    options = parser.parse_args()
    seeds = range(options.seeds[0], options.seeds[1] + 1)
    warnings.simplefilter("ignore")
    for name in options.optimizers:
        for suite in options.suites:
            problems = SUITES[suite]()
            print(f"{name:<12}", end="")
            total = 0
            for problem in problems:
                count = sum(is_solved(OPTIMIZERS[name], Run(problem, seed)) for seed in seeds)
                print(f" {problem.name}:{count}", end="", flush=True)
                total += count
            print(f"\n{name:<12} {suite}: {total} of {len(problems) * len(seeds)} runs solved")


if __name__ == "__main__":
    main()

"""Particle swarm optimisation of any function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import OptimizeResult

from widemargin._constraints import BoundedFunction, convert_rows, parse_constraints
from widemargin._swarm import ParetoSwarm, Swarm
from widemargin._types import FloatArray, RandomState
from widemargin._workers import create_executor


@dataclass(frozen=True)
class _Problem:
    """The caller's functions, in a form that can be pickled for a worker."""

    objective: Callable[..., Any]
    args: tuple[Any, ...]
    constraints: Sequence[BoundedFunction]

    def __call__(self, x: FloatArray) -> list[Any]:
        """Return the objective's value and then each constraint's, for a point or a batch."""
        # Each constraint gets a copy, in case a function modifies its argument.
        values = [bounded.function(x.copy(), *bounded.args) for bounded in self.constraints]
        return [self.objective(x, *self.args), *values]

    def split_constraints(
        self, values: Sequence[Any], row_count: int
    ) -> tuple[FloatArray, FloatArray]:
        """Return the inequalities and equalities, given each constraint's values for a batch."""
        inequalities = [np.empty((row_count, 0))]
        equalities = [np.empty((row_count, 0))]
        for bounded, rows in zip(self.constraints, values, strict=True):
            parts = bounded.split_values(convert_rows("constraints", rows, row_count))
            inequalities.append(parts[0])
            equalities.append(parts[1])
        return np.hstack(inequalities), np.hstack(equalities)


def _run_search(
    swarm: Swarm | ParetoSwarm,
    problem: _Problem,
    vectorized: bool,
    callback: Callable[[OptimizeResult], bool | None] | None,
    n_jobs: int | None,
) -> OptimizeResult:
    if vectorized and n_jobs != 1:
        raise ValueError(f"n_jobs is {n_jobs}, but must be 1 with vectorized=True")
    with create_executor(problem, n_jobs) as evaluate:
        while (points := swarm.ask()) is not None:
            if vectorized:
                costs, *constraint_values = problem(points)
            else:
                costs, *constraint_values = zip(*evaluate(list(points)), strict=True)
            inequalities, equalities = problem.split_constraints(
                constraint_values, len(np.atleast_1d(costs))
            )
            swarm.tell(costs, inequalities, equalities=equalities)
            if callback and callback(swarm.result()):
                return OptimizeResult(swarm.result(), message="the callback ended the search")
    return swarm.result()


def minimize(
    f: Callable[..., Any],
    bounds: Any,
    *,
    args: tuple[Any, ...] = (),
    constraints: Any = None,
    vectorized: bool = False,
    callback: Callable[[OptimizeResult], bool | None] | None = None,
    n_jobs: int | None = 1,
    max_evaluations: int | None = None,
    seed: RandomState = 0,
    **options: Any,
) -> OptimizeResult:
    """Find the minimum of `f` within `bounds`. It needs no gradient.

    Parameters
    ----------
    f : callable
        `f(x, *args)` returns the cost of the point x. An exception in it ends the search.
    bounds, max_evaluations, seed, **options
        As for `Swarm`.
    args : tuple, default=()
        Additional arguments for `f`, and for constraints that are plain functions.
    constraints : callable, LinearConstraint, NonlinearConstraint or a list of them, default=None
        A plain function `g(x, *args)` returns one or more values, all at most 0 where x is
        feasible. No evaluated point violates a `LinearConstraint`. Where a `NonlinearConstraint`
        has lb == ub, it is an equality, satisfied to within `equality_tolerance`.
    vectorized : bool, default=False
        Whether all functions take a batch, with a point in each row, and return a row for each.
    callback : callable, default=None
        Receives the result so far after each batch, and ends the search by returning True.
    n_jobs : int or None, default=1
        The number of joblib workers that evaluate each batch. None is joblib's setting.

    Returns
    -------
    scipy.optimize.OptimizeResult
        See `Swarm.result`. A `NonlinearConstraint` c contributes lb - c(x) and then c(x) - ub to
        `inequalities`, for its finite bounds, and c(x) - lb to `equalities`.

    Examples
    --------
    >>> best = minimize(lambda x: (x[0] - 1) ** 2 + abs(x[1]), [(-5, 5), (-5, 5)], seed=1)
    >>> best.fun < 1e-6
    True
    """
    linear, nonlinear = parse_constraints(constraints, args)
    swarm = Swarm(
        bounds, max_evaluations=max_evaluations, seed=seed, linear_constraints=linear, **options
    )
    return _run_search(swarm, _Problem(f, args, nonlinear), vectorized, callback, n_jobs)


def minimize_pareto(
    fun: Callable[..., Any],
    bounds: Any,
    *,
    args: tuple[Any, ...] = (),
    constraints: Any = None,
    vectorized: bool = False,
    callback: Callable[[OptimizeResult], bool | None] | None = None,
    n_jobs: int | None = 1,
    max_evaluations: int | None = None,
    seed: RandomState = 0,
    **options: Any,
) -> OptimizeResult:
    """Approximate the Pareto front of several objectives within `bounds`.

    Parameters
    ----------
    fun : callable
        `fun(x, *args)` returns the values to minimise at the point x.
    bounds, max_evaluations, seed, **options
        As for `ParetoSwarm`.
    args, constraints, vectorized, callback, n_jobs
        As for `minimize`.

    Returns
    -------
    scipy.optimize.OptimizeResult
        `x` has the non-dominated points and `fun` their objective values, one point in each row,
        in ascending order of the first objective. See `Swarm.result` for the other fields.

    Examples
    --------
    >>> front = minimize_pareto(lambda x: [x[0] ** 2, (x[0] - 2) ** 2], [(-5, 5)])
    >>> front.x.shape, front.fun.shape
    ((100, 1), (100, 2))
    """
    linear, nonlinear = parse_constraints(constraints, args)
    swarm = ParetoSwarm(
        bounds, max_evaluations=max_evaluations, seed=seed, linear_constraints=linear, **options
    )
    return _run_search(swarm, _Problem(fun, args, nonlinear), vectorized, callback, n_jobs)

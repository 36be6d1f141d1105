"""Particle swarm searches that the caller drives by ask and tell."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import LinearConstraint, OptimizeResult

from widemargin import _core
from widemargin._constraints import convert_linear_constraints, convert_rows
from widemargin._rows import as_float_array
from widemargin._seeds import resolve_seed
from widemargin._space import parse_bounds
from widemargin._types import FloatArray, RandomState


class Trial(NamedTuple):
    """A point `x` to evaluate, with the `id` that `tell_one` takes."""

    id: int
    x: FloatArray


class _BaseSwarm:
    """The ask-and-tell interface that one objective and several share."""

    _IS_PARETO: ClassVar[bool]

    def __init__(
        self,
        bounds: Any,
        *,
        max_evaluations: int | None = None,
        max_generations: int | None = None,
        max_time: float | None = None,
        target: float | None = None,
        seed: RandomState = 0,
        x0: ArrayLike | None = None,
        particles: int | None = None,
        refine: bool | None = None,
        linear_constraints: LinearConstraint | Sequence[LinearConstraint] = (),
        equality_tolerance: float = 1e-4,
        archive_size: int | None = None,
    ) -> None:
        problem = SimpleNamespace(
            axes=[axis._encode() for axis in parse_bounds(bounds)],
            starting_points=[] if x0 is None else np.atleast_2d(as_float_array(x0)).tolist(),
            linear_constraints=convert_linear_constraints(linear_constraints),
            seed=resolve_seed(seed),
        )
        options = SimpleNamespace(
            max_evaluations=max_evaluations,
            max_generations=max_generations,
            max_time=max_time,
            target=target,
            particles=particles,
            refine=refine,
            equality_tolerance=equality_tolerance,
            archive_size=archive_size,
        )
        self._swarm = _core.Swarm(problem, options, self._IS_PARETO)

    def ask(self) -> FloatArray | None:
        """Return the points to evaluate, one in each row, or None once the search has stopped."""
        return self._swarm.ask()

    def tell(
        self,
        costs: ArrayLike,
        constraints: ArrayLike | None = None,
        *,
        equalities: ArrayLike | None = None,
    ) -> None:
        """Take the results for the points of `ask`, in their order.

        Parameters
        ----------
        costs : array-like
            The cost of each point, or for a `ParetoSwarm` a row of objective values. NaN marks a
            failed evaluation, and ranks last.
        constraints : array-like, default=None
            A value, or a row of them, for each point. It is feasible where all are at most 0, and
            a feasible point ranks above any other.
        equalities : array-like, default=None
            The same for values that must be 0, to within `equality_tolerance`.
        """
        self._swarm.tell(self._convert_results(costs, constraints, equalities))

    def ask_one(self) -> Trial | None:
        """Return one point to evaluate, however many are pending, so that no worker has to wait.

        It returns None once the search has stopped or its whole budget is issued.
        """
        trial = self._swarm.ask_one()
        return None if trial is None else Trial(trial[0], as_float_array(trial[1]))

    def tell_one(
        self,
        trial_id: int,
        cost: ArrayLike,
        constraints: ArrayLike | None = None,
        *,
        equalities: ArrayLike | None = None,
    ) -> None:
        """Take the results for one trial of `ask_one`, in any order. Tell NaN for a lost trial."""
        inequality_rows = None if constraints is None else np.asarray([constraints])
        equality_rows = None if equalities is None else np.asarray([equalities])
        results = self._convert_results(np.asarray([cost]), inequality_rows, equality_rows)
        self._swarm.tell_one(trial_id, results)

    @property
    def pending_trials(self) -> list[Trial]:
        """The trials that are issued but not told, for resubmission after unpickling."""
        return [
            Trial(trial_id, as_float_array(x)) for trial_id, x in self._swarm.list_pending_trials()
        ]

    def result(self) -> OptimizeResult:
        """Return the best so far, with `x`, `fun`, `nfev`, `nit`, `success` and `message`.

        `inequalities`, `equalities` and `linear_constraints` (A·x) are the constraint values at
        `x`. For a `ParetoSwarm`, these, `x` and `fun` have a row for each point of the front.
        Until a feasible point has had a finite cost, `success` is False and `x` is None.
        """
        return OptimizeResult(self._swarm.get_result())

    def _convert_results(
        self, costs: ArrayLike, inequalities: ArrayLike | None, equalities: ArrayLike | None
    ) -> tuple[FloatArray, FloatArray, FloatArray]:
        values = np.atleast_1d(np.asarray(costs))
        row_count = len(values)
        has_valid_shape = values.ndim == 2 if self._IS_PARETO else values.size == row_count
        if values.dtype.kind not in "biuf" or not has_valid_shape:
            expected = "a sequence of real numbers" if self._IS_PARETO else "one real number"
            found = f"an array of {values.dtype} with the shape {values.shape}"
            raise ValueError(f"each point's cost must be {expected}, but the costs are {found}")
        return (
            convert_rows("costs", values, row_count),
            convert_rows("constraints", inequalities, row_count),
            convert_rows("equalities", equalities, row_count),
        )


class Swarm(_BaseSwarm):
    """A search by ask and tell: `ask` for points and `tell` their costs, until `ask` returns None.

    It can be pickled at any time, and then continues identically in the same version.

    Parameters
    ----------
    bounds : sequence or scipy.optimize.Bounds
        For each coordinate, a pair (low, high), a `Real`, an `Integer` or a `Categorical`.
    max_evaluations : int, default=None
        The budget, for which the search is scheduled. With no other limit, 2,000 per coordinate.
    max_generations : int, default=None
        The maximum number of batches.
    max_time : float, default=None
        Stops at the first `tell` after this many seconds.
    target : float, default=None
        Stops at a cost this low.
    seed : int, RandomState, Generator or None, default=0
        The same seed gives the same search.
    x0 : array-like, default=None
        One or more points to evaluate first.
    particles : int, default=None
        The swarm size. With None it depends on the dimension and the budget.
    refine : bool, default=None
        Whether local searches refine the swarm's best points. None is True, except with very few
        generations. With `particles=n, refine=False`, every batch has n points.
    linear_constraints : scipy.optimize.LinearConstraint or a sequence of them, default=()
        Constraints that no point violates by more than rounding error.
    equality_tolerance : float, default=1e-4
        The largest absolute value at which one of the `equalities` of `tell` is satisfied.

    Examples
    --------
    >>> swarm = Swarm([(-5, 5), (-5, 5)], max_evaluations=500)
    >>> while (points := swarm.ask()) is not None:
    ...     swarm.tell(((points - 2) ** 2).sum(axis=1))
    >>> swarm.result().x.round(3).tolist()
    [2.0, 2.0]
    """

    _IS_PARETO = False


class ParetoSwarm(_BaseSwarm):
    """A multi-objective `Swarm`: `tell` takes a row of values to minimise for each point.

    It has the parameters of `Swarm` apart from `target` and `refine`, and one more.

    Parameters
    ----------
    archive_size : int, default=None
        The maximum number of points in the front, from 2 to 2,000. None is 100.

    Examples
    --------
    >>> swarm = ParetoSwarm([(-5, 5)], archive_size=10)
    >>> while (points := swarm.ask()) is not None:
    ...     swarm.tell((points - [0, 2]) ** 2)
    >>> swarm.result().fun.shape
    (10, 2)
    """

    _IS_PARETO = True

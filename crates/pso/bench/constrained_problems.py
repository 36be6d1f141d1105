"""Constrained test problems, each with the cost that counts as solving it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from pymoo.problems import get_problem

Array = NDArray[np.float64]
Formulas = tuple[Array, Sequence[Array], Sequence[Array]]

COST_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Problem:
    """`evaluate` maps a point in each row to costs, inequalities (≤ 0) and equalities (= 0)."""

    name: str
    lower: Array
    upper: Array
    is_integer: NDArray[np.bool_]
    evaluate: Callable[[Array], tuple[Array, Array, Array]]
    target: float


def load_cec_problem(name: str) -> Problem:
    problem = get_problem(name)

    def evaluate(points: Array) -> tuple[Array, Array, Array]:
        costs, inequalities, equalities = problem.evaluate(points, return_values_of=["F", "G", "H"])
        return costs[:, 0], inequalities, equalities

    best_cost = float(np.min(problem.pareto_front()))
    target = best_cost + COST_TOLERANCE * max(1, abs(best_cost))
    return Problem(name, problem.xl, problem.xu, np.full(problem.n_var, False), evaluate, target)


def evaluate_pressure_vessel(shell: Array, head: Array, radius: Array, length: Array) -> Formulas:
    shell, head = shell / 16, head / 16
    material = 0.6224 * shell * radius * length + 1.7781 * head * radius**2
    welding = shell**2 * (3.1661 * length + 19.84 * radius)
    volume = np.pi * radius**2 * (length + 4 / 3 * radius)
    inequalities = [0.0193 * radius - shell, 0.00954 * radius - head, 1_296_000 - volume]
    return material + welding, inequalities, []


def evaluate_welded_beam(weld: Array, length: Array, height: Array, width: Array) -> Formulas:
    load, span, young_modulus, shear_modulus = 6000, 14, 30e6, 12e6
    half_depth = (weld + height) / 2
    radius = np.hypot(length / 2, half_depth)
    polar_moment = 2 * np.sqrt(2) * weld * length * (length**2 / 12 + half_depth**2)
    direct = load / (np.sqrt(2) * weld * length)
    torsional = load * (span + length / 2) * radius / polar_moment
    shear = np.sqrt(direct**2 + direct * torsional * length / radius + torsional**2)
    bending = 6 * load * span / (width * height**2)
    deflection = 4 * load * span**3 / (young_modulus * height**3 * width)
    correction = 1 - height / (2 * span) * np.sqrt(young_modulus / (4 * shear_modulus))
    buckling = 4.013 * young_modulus * height * width**3 / (6 * span**2) * correction
    bar_cost = 0.04811 * height * width * (span + length)
    inequalities = [
        shear - 13_600,
        bending - 30_000,
        weld - width,
        0.10471 * weld**2 + bar_cost - 5,
        0.125 - weld,
        deflection - 0.25,
        load - buckling,
    ]
    return 1.10471 * weld**2 * length + bar_cost, inequalities, []


def evaluate_spring(wire: Array, coil: Array, turns: Array) -> Formulas:
    shear = (4 * coil**2 - wire * coil) / (12_566 * (coil * wire**3 - wire**4))
    inequalities = [
        1 - coil**3 * turns / (71_785 * wire**4),
        shear + 1 / (5108 * wire**2) - 1,
        1 - 140.45 * wire / (coil**2 * turns),
        (coil + wire) / 1.5 - 1,
    ]
    return (turns + 2) * coil * wire**2, inequalities, []


def evaluate_can(radius: Array, height: Array) -> Formulas:
    return 2 * np.pi * radius * (radius + height), [], [np.pi * radius**2 * height - 330]


def evaluate_rows(formulas: Callable[..., Formulas], points: Array) -> tuple[Array, Array, Array]:
    costs, inequalities, equalities = formulas(*points.T)
    shape = (-1, len(points))
    return costs, np.reshape(inequalities, shape).T, np.reshape(equalities, shape).T


def create_design(
    formulas: Callable[..., Formulas],
    bounds: Sequence[tuple[float, float]],
    best_cost: float,
    integer_count: int = 0,
) -> Problem:
    name = formulas.__name__.removeprefix("evaluate_")
    lower, upper = np.array(bounds, dtype=float).T
    is_integer = np.arange(len(bounds)) < integer_count
    target = best_cost * (1 + COST_TOLERANCE)
    return Problem(name, lower, upper, is_integer, partial(evaluate_rows, formulas), target)


def load_designs() -> list[Problem]:
    # The optimal can is as high as it is wide, so its area is 3·(2π·V²)^(1/3).
    can_area = 3 * (2 * np.pi * 330**2) ** (1 / 3)
    return [
        create_design(evaluate_pressure_vessel, [(1, 99)] * 2 + [(10, 200)] * 2, 6059.7143, 2),
        create_design(evaluate_welded_beam, [(0.1, 2), (0.1, 10), (0.1, 10), (0.1, 2)], 1.724852),
        create_design(evaluate_spring, [(0.05, 2), (0.25, 1.3), (2, 15)], 0.01266523),
        create_design(evaluate_can, [(0.5, 20), (0.5, 40)], can_area),
    ]


def load_cec_suite() -> list[Problem]:
    return [load_cec_problem(f"g{number}") for number in range(1, 25)]


SUITES = {"cec": load_cec_suite, "designs": load_designs}

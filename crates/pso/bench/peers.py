"""Scores the peers on COCO's BBOB suite, as src/bin/bbob.rs scores widemargin-pso."""

import argparse
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

import cocoex
import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]

PARTICLE_COUNT = 40
TARGETS = np.logspace(2, -8, 51)


class Finished(Exception):
    """The budget is exhausted, or the last target is reached."""


class Run:
    """One problem instance, which counts evaluations and records the minimum error."""

    def __init__(self, function: int, dimension: int, instance: int, budget: int) -> None:
        self.problem = cocoex.BareProblem("bbob", function, dimension, instance)
        self.optimum = self.problem.best_value()
        self.dimension = dimension
        self.seed = 1000 * function + instance
        self.remaining_evaluations = budget * dimension
        self.error = np.inf

    def __call__(self, x: Vector) -> float:
        if self.remaining_evaluations == 0 or self.error <= TARGETS[-1]:
            raise Finished
        cost = float(self.problem(x))
        self.remaining_evaluations -= 1
        self.error = min(self.error, cost - self.optimum)
        return cost

    def get_bounds(self) -> tuple[Vector, Vector]:
        return np.full(self.dimension, -5.0), np.full(self.dimension, 5.0)


def run_pyswarms(run: Run) -> None:
    np.random.seed(run.seed)
    options = {"w": 0.7298, "c1": 1.496, "c2": 1.496}
    swarm = import_module("pyswarms").single.GlobalBestPSO(
        PARTICLE_COUNT, run.dimension, options, bounds=run.get_bounds()
    )
    swarm.optimize(
        lambda batch: np.array([run(x) for x in batch]),
        iters=run.remaining_evaluations // PARTICLE_COUNT + 1,
        verbose=False,
    )


def run_pagmo(run: Run) -> None:
    # pagmo copies its problem, so the copies share the run through a closure.
    class Problem:
        def fitness(self, x: Vector) -> list[float]:
            return [run(x)]

        def get_bounds(self) -> tuple[Vector, Vector]:
            return run.get_bounds()

    pygmo = import_module("pygmo")
    generation_count = run.remaining_evaluations // PARTICLE_COUNT
    swarm = pygmo.algorithm(pygmo.pso(gen=generation_count, seed=run.seed))
    swarm.evolve(pygmo.population(Problem(), PARTICLE_COUNT, seed=run.seed))


def run_cma(run: Run) -> None:
    rng = np.random.default_rng(run.seed)
    options = {"bounds": [-5, 5], "seed": run.seed, "verbose": -9}
    cma = import_module("cma")
    cma.fmin2(run, lambda: rng.uniform(-4, 4, run.dimension), 2, options, restarts=9)


def run_optuna(run: Run) -> None:
    optuna = import_module("optuna")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=run.seed))
    while run.remaining_evaluations > 0:
        trial = study.ask()
        point = [trial.suggest_float(f"x{index}", -5, 5) for index in range(run.dimension)]
        study.tell(trial, run(np.array(point)))


def run_cobyqa(run: Run) -> None:
    """Start at the centre of the box, and restart from a random point after convergence."""
    optimize = import_module("scipy.optimize")
    rng = np.random.default_rng(run.seed)
    bounds = optimize.Bounds(*run.get_bounds())
    start = np.zeros(run.dimension)
    while True:
        optimize.minimize(run, start, method="COBYQA", bounds=bounds)
        start = rng.uniform(-4, 4, run.dimension)


PEERS = {
    "pyswarms": run_pyswarms,
    "pagmo": run_pagmo,
    "cma": run_cma,
    "optuna": run_optuna,
    "cobyqa": run_cobyqa,
}


def compute_score(peer: Callable[[Run], None], run: Run) -> float:
    with suppress(Finished):
        peer(run)
    return float(np.mean(run.error <= TARGETS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=2000, help="evaluations per dimension")
    parser.add_argument("--dimensions", type=int, nargs="+", default=[2, 5, 10, 20])
    parser.add_argument("--instances", type=int, nargs=2, default=[1, 3])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=["pyswarms", "pagmo", "cma"])
    options = parser.parse_args()
    first, last = options.instances
    for name in options.peers:
        print(f"{name:<12}", end="")
        for dimension in options.dimensions:
            scores = [
                compute_score(PEERS[name], Run(function, dimension, instance, options.budget))
                for function in range(1, 25)
                for instance in range(first, last + 1)
            ]
            print(f"  d={dimension} {np.mean(scores):.3f}", end="", flush=True)
        print()


if __name__ == "__main__":
    main()

"""Draws the fronts that widemargin and NSGA-II find on ZDT3, for docs/swarm.md."""

import argparse

import matplotlib.pyplot as plt
from pareto import EVALUATIONS, OPTIMIZERS, compute_reference_front
from pymoo.problems import get_problem


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_path")
    options = parser.parse_args()
    problem = get_problem("zdt3")
    figure, axes = plt.subplots(figsize=(6, 4), layout="constrained")
    true_front = compute_reference_front("zdt3", problem)
    axes.plot(*true_front.T, ".", color="0.8", markersize=9, label="True front")
    for name, label, marker in [("widemargin", "widemargin", "."), ("nsga2", "NSGA-II", "x")]:
        axes.plot(*OPTIMIZERS[name](problem, 1).T, marker, markersize=4, label=label)
    title = f"ZDT3 in 30 dimensions, {EVALUATIONS:,} evaluations"
    axes.set(xlabel="Objective 1", ylabel="Objective 2", title=title)
    axes.legend()
    figure.savefig(options.output_path, dpi=110)


if __name__ == "__main__":
    main()

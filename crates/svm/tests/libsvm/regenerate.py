"""Writes rows.csv and objectives.csv: seeded rows, and LIBSVM's dual objectives on them.

Run `python3 regenerate.py` with LIBSVM's own `svm-train` on the PATH. Its solutions are
scored here in double precision, since the objective that it prints has only six decimals.
"""

import itertools
import math
import random
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

FORMS = ["svc", "nu-svc", "one-class", "svr", "nu-svr"]
KERNELS = ["linear", "polynomial", "rbf"]
CORNERS_OF_C = [2.0**-5, 1.0, 2.0**15]
CORNERS_OF_GAMMA = [2.0**-15, 0.5, 8.0]
NU, EPSILON, DEGREE, COEF0 = 0.5, 0.1, 2, 1.0


class Row(NamedTuple):
    weight: int
    label: int
    value: float
    features: tuple[float, ...]


def draw(rng: random.Random) -> Row:
    x = tuple(round(2 * rng.random() - 1, 3) for _ in range(4))
    value = math.sin(3 * x[0]) + x[1] * x[2] + 0.6 * x[3] + 0.8 * (rng.random() - 0.5)
    return Row(1 + int(3 * rng.random()), int(value > 0), round(value, 3), x)


def similarity(kernel: str, gamma: float, a: Row, b: Row) -> float:
    if kernel == "rbf":
        return math.exp(-gamma * math.dist(a.features, b.features) ** 2)
    product = math.fsum(x * z for x, z in zip(a.features, b.features, strict=True))
    return product if kernel == "linear" else (gamma * product + COEF0) ** DEGREE


def solve(
    rows: list[Row], form: str, kernel: str, c: float, gamma: float
) -> list[tuple[float, Row]]:
    """LIBSVM's support vectors with their coefficients."""
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "data"), Path(folder, "model")
        with data.open("w") as file:
            for row in rows:
                entries = (f"{at}:{x}" for at, x in enumerate(row.features, 1))
                print(row.value if "svr" in form else row.label, *entries, file=file)
        options = f"-q -s {FORMS.index(form)} -t {KERNELS.index(kernel)} -c {c} -g {gamma}"
        options += f" -n {NU} -p {EPSILON} -d {DEGREE} -r {COEF0}"
        subprocess.run(["svm-train", *options.split(), data, model], check=True)
        lines = [line.split() for line in model.read_text().split("\nSV\n")[1].splitlines()]
    by_features = {row.features: row for row in rows}
    return [
        (float(first), by_features[tuple(float(entry.split(":")[1]) for entry in entries)])
        for first, *entries in lines
    ]


def objective(rows: list[Row], form: str, kernel: str, c: float, gamma: float) -> float:
    terms = solve(rows, form, kernel, c, gamma)
    pairs = itertools.product(terms, terms)
    quadratic = math.fsum(p * q * similarity(kernel, gamma, a, b) for (p, a), (q, b) in pairs) / 2
    size = math.fsum(abs(beta) for beta, _ in terms)
    fit = math.fsum(beta * row.value for beta, row in terms)
    return {
        "svc": quadratic - size,
        "nu-svc": quadratic * (NU * len(rows) / size) ** 2,
        "one-class": quadratic,
        "svr": quadratic - fit + EPSILON * size,
        "nu-svr": quadratic - fit,
    }[form]


def main() -> None:
    rng, here = random.Random(1), Path(__file__).parent
    rows = [draw(rng) for _ in range(40)]
    with (here / "rows.csv").open("w") as file:
        print("weight,label,value,x1,x2,x3,x4", file=file)
        for row in rows:
            print(*row[:3], *row.features, sep=",", file=file)
    # LIBSVM has no row weights, so a weighted row is repeated.
    repeated = [row for row in rows for _ in range(row.weight)]
    with (here / "objectives.csv").open("w") as file:
        print("form,kernel,c,gamma,unweighted,weighted", file=file)
        for form, kernel in itertools.product(FORMS, KERNELS):
            prices = [1.0] if form in ("nu-svc", "one-class") else CORNERS_OF_C
            gammas = [1.0] if kernel == "linear" else CORNERS_OF_GAMMA
            for c, gamma in itertools.product(prices, gammas):
                both = (objective(each, form, kernel, c, gamma) for each in (rows, repeated))
                print(form, kernel, c, gamma, *(f"{x:.10g}" for x in both), sep=",", file=file)


if __name__ == "__main__":
    main()

"""The perceptron, beside scikit-learn's."""

from functools import partial

from context import BenchmarkContext
from reporting.comparison import Comparison
from reporting.table import Table
from runners import library
from runners.estimators import measure_estimator
from sklearn.linear_model import Perceptron

from suites.suite import Suite

DATA_SETS = ["mnist5k", "usps", "ijcnn1", "a9a", "sector.scale"]
EPOCH_COUNT = 20


def run_perceptron(context: BenchmarkContext) -> list[Table]:
    table = Comparison("Fit")
    create_peer = partial(Perceptron, max_iter=EPOCH_COUNT, tol=None, n_jobs=-1)
    for name in context.select_data_sets(DATA_SETS):
        data = context.load_split(name).scale_features()
        ours = library.measure_model(context, data, job="perceptron", epoch_count=EPOCH_COUNT)
        peer, _ = measure_estimator("scikit-learn", create_peer, data)
        table.add_pair(name, ours, peer)
    return [table]


PERCEPTRON = Suite(
    "perceptron",
    "The perceptron",
    f"Our defaults with at most {EPOCH_COUNT} epochs, beside scikit-learn's "
    f"`Perceptron(max_iter={EPOCH_COUNT}, tol=None, n_jobs=-1)`.",
    run_perceptron,
)

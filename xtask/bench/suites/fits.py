"""Single SVM fits and predictions, beside the faster of LIBSVM and oneDAL."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from context import BenchmarkContext
from inputs.array_split import ArraySplit
from inputs.catalog import FIT_SETTINGS, TEXT_SETTINGS, load_fit_inputs
from inputs.synthetic import generate_embeddings, generate_split
from measurement import WIDEMARGIN, Measurement
from reporting.comparison import Comparison
from reporting.table import Row, Table
from runners import library
from runners.estimators import measure_estimator
from runners.svm_peers import measure_solvers, select_fastest_fit, select_fastest_prediction
from sklearn.metrics.pairwise import rbf_kernel
from svm_settings import SvmSettings

from suites.suite import Suite

MIN_TIMEOUT_RATIO = 10
EMBEDDING_FEATURE_COUNTS = {f"{count}-features": count for count in (384, 768)}
EMBEDDING_ROW_COUNT = 10_000
EMBEDDING_SETTINGS = SvmSettings(4, 1)


@dataclass
class FitAndPrediction:
    fits: Comparison = field(default_factory=partial(Comparison, "Fit"))
    predictions: Comparison = field(default_factory=partial(Comparison, "Batch prediction"))

    def add_models(
        self, name: str, ours: Measurement, peers: list[Measurement], fit_cells: Row | None = None
    ) -> None:
        self.fits.add_pair(name, ours, select_fastest_fit(peers), fit_cells)
        if prediction := select_fastest_prediction(peers):
            self.predictions.add_pair(name, ours.to_prediction(), prediction)


def run_fit(context: BenchmarkContext) -> list[Table]:
    tables = FitAndPrediction()
    for name, data, settings in load_fit_inputs(context):
        ours = library.measure_svm(context, data, settings)
        tables.add_models(name, ours, measure_solvers(context, data, settings))
    return [tables.fits, tables.predictions]


def run_embeddings(context: BenchmarkContext) -> list[Table]:
    tables = FitAndPrediction()
    create_estimator = partial(EMBEDDING_SETTINGS.create_estimator, WIDEMARGIN)
    for name in context.select_names(EMBEDDING_FEATURE_COUNTS):
        generate = partial(generate_embeddings, feature_count=EMBEDDING_FEATURE_COUNTS[name])
        data = generate_split(generate, EMBEDDING_ROW_COUNT, EMBEDDING_ROW_COUNT // 4)
        ours, _ = measure_estimator(WIDEMARGIN, create_estimator, data)
        tables.add_models(name, ours, measure_solvers(context, data, EMBEDDING_SETTINGS))
    return [tables.fits, tables.predictions]


def list_variants(settings: SvmSettings) -> list[tuple[str, SvmSettings]]:
    return [
        ("ν-SVC", replace(settings, formulation="NuSVC", nu=0.2)),
        ("One-class", replace(settings, formulation="OneClassSVM", nu=0.2)),
        ("Linear kernel", replace(settings, kernel="linear")),
        ("Polynomial kernel", replace(settings, kernel="poly", coef0=1)),
        (
            "Sigmoid kernel",
            replace(settings, kernel="sigmoid", gamma=settings.gamma / 32, coef0=-1),
        ),
        ("Probabilities", replace(settings, probability=True)),
    ]


# For each data set, the kinds of fit that run on it.
KINDS = {
    "news.tr": [("Sparse text", TEXT_SETTINGS)],
    "sector.scale": [("Sparse text", TEXT_SETTINGS)],
    "abalone": [("ε-SVR", SvmSettings(8, 2, "SVR")), ("ν-SVR", SvmSettings(8, 2, "NuSVR"))],
    "cadata": [("ε-SVR", SvmSettings(8, 4, "SVR"))],
    "spambase": [
        *list_variants(FIT_SETTINGS["spambase"]),
        ("Precomputed kernel", replace(FIT_SETTINGS["spambase"], kernel="precomputed")),
    ],
    "phishing": list_variants(FIT_SETTINGS["phishing"]),
}


def prepare_input(data: ArraySplit, settings: SvmSettings) -> ArraySplit:
    """Standardises a regression target, or computes the Gram matrices of a precomputed kernel."""
    if settings.is_regression:
        mean, deviation = data.train_targets.mean(), data.train_targets.std()
        train_targets = (data.train_targets - mean) / deviation
        test_targets = (data.test_targets - mean) / deviation
        return replace(data, train_targets=train_targets, test_targets=test_targets)
    if settings.kernel == "precomputed":
        train_gram = rbf_kernel(data.train, data.train, settings.gamma)
        test_gram = rbf_kernel(data.test, data.train, settings.gamma)
        return replace(data, train=train_gram, test=test_gram)
    return data


def run_kinds(context: BenchmarkContext) -> Sequence[Table]:
    tables: dict[str, Comparison] = {}
    for name in context.select_data_sets(KINDS):
        is_regression = any(settings.is_regression for _, settings in KINDS[name])
        scaled = context.load_split(name, is_regression=is_regression).scale_features()
        for kind, settings in KINDS[name]:
            data = prepare_input(scaled, settings)
            ours = library.measure_svm(context, data, settings)
            timeout = context.get_peer_timeout(ours.seconds, MIN_TIMEOUT_RATIO)
            peer = select_fastest_fit(measure_solvers(context, data, settings, timeout))
            tables.setdefault(kind, Comparison(kind)).add_pair(name, ours, peer)
    return list(tables.values())


FIT = Suite(
    "fit",
    "One exact fit",
    "An RBF C-SVC through the Rust library, on sets of 569 to 245,057 rows, and then its first "
    "prediction of the test rows.",
    run_fit,
)
KINDS_OF_FIT = Suite(
    "kinds",
    "Other kinds of fit",
    "Text stays sparse and unscaled, and a regression target is standardised. The score is "
    "accuracy, R², or the fraction of test rows that a one-class SVM calls inliers.",
    run_kinds,
)
EMBEDDINGS = Suite(
    "embeddings",
    "Embeddings",
    f"Our Python `SVC` on {EMBEDDING_ROW_COUNT:,} generated `f32` unit vectors of 384 and 768 "
    "features, with 5% of the labels flipped.",
    run_embeddings,
)

"""The named inputs that several suites share, each with the settings of its SVM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from context import BenchmarkContext
from svm_settings import SvmSettings

from inputs import synthetic
from inputs.array_split import ArraySplit
from inputs.synthetic import RowGenerator, generate_blobs, generate_noisy_clusters

MAX_TEST_ROW_COUNT = 2000


@dataclass
class SyntheticSet:
    generate: RowGenerator
    # The default number of training rows.
    row_count: int
    settings: SvmSettings
    is_scaled: bool = True

    def generate_raw(self, row_count: int) -> ArraySplit:
        test_count = min(row_count // 4, MAX_TEST_ROW_COUNT)
        return synthetic.generate_split(self.generate, row_count, test_count)

    def generate_preprocessed(self, row_count: int) -> ArraySplit:
        """Returns the rows as a solver takes them: one-hot encoded and scaled."""
        data = self.generate_raw(row_count)
        if data.train.dtype.kind == "U":
            all_rows = pd.DataFrame(np.concatenate([data.train, data.test]))
            one_hot = pd.get_dummies(all_rows).to_numpy(float)
            data = replace(data, train=one_hot[:row_count], test=one_hot[row_count:])
        return data.scale_features() if self.is_scaled else data


def define_blobs(
    feature_count: int, distance: float, priors: tuple[float, ...] = synthetic.BALANCED
) -> RowGenerator:
    return partial(generate_blobs, feature_count=feature_count, distance=distance, priors=priors)


FIT_SETTINGS = {
    "wdbc": SvmSettings(8, 0.5),
    "pima": SvmSettings(4, 0.5),
    "spambase": SvmSettings(64, 1),
    "shuttle": SvmSettings(1024, 32),
    "satimage": SvmSettings(8, 8),
    "dna": SvmSettings(8, 0.016),
    "mnist5k": SvmSettings(8, 0.02),
    "usps": SvmSettings(8, 0.03),
    "phishing": SvmSettings(8, 0.25),
    "magic": SvmSettings(64, 8),
    "ijcnn1": SvmSettings(32, 2),
    "a9a": SvmSettings(32, 2**-7),
    "skin": SvmSettings(32, 128),
}
TEXT_SETTINGS = SvmSettings(8, 0.5)

# About a third of the rows are support vectors, and most of those are free.
NOISY_SETS = {
    "noisy-20": SyntheticSet(
        partial(generate_noisy_clusters, cluster_count=16), 16_000, SvmSettings(8, 4)
    ),
    "noisy-50": SyntheticSet(
        partial(generate_noisy_clusters, feature_count=50, cluster_count=32),
        8000,
        SvmSettings(32, 0.5),
    ),
}

SHAPES = {
    "few-rows": SyntheticSet(define_blobs(10, 3), 100, SvmSettings(8, 1)),
    "million-rows": SyntheticSet(define_blobs(10, 4.9), 100_000, SvmSettings(8, 2)),
    "2-features": SyntheticSet(synthetic.generate_checkerboard, 5000, SvmSettings(32, 64)),
    "5000-features": SyntheticSet(define_blobs(5000, 8), 200, SvmSettings(8, 0.005)),
    "100-classes": SyntheticSet(define_blobs(20, 6, (0.01,) * 100), 2000, SvmSettings(8, 1)),
    "99-to-1": SyntheticSet(define_blobs(20, 3, (0.99, 0.01)), 5000, SvmSettings(8, 1)),
    "duplicates": SyntheticSet(synthetic.generate_duplicates, 3000, SvmSettings(8, 2)),
    "noise": SyntheticSet(synthetic.generate_random_labels, 1500, SvmSettings(8, 0.5)),
    "unscaled": SyntheticSet(
        synthetic.generate_unscaled, 1500, SvmSettings(8, 1e-6), is_scaled=False
    ),
    "sparse-text": SyntheticSet(synthetic.generate_text, 500, TEXT_SETTINGS),
    "categories": SyntheticSet(synthetic.generate_categories, 1500, SvmSettings(8, 0.02)),
}

NamedInput = tuple[str, ArraySplit, SvmSettings]


def generate_inputs(
    context: BenchmarkContext, sets: dict[str, SyntheticSet]
) -> Iterator[NamedInput]:
    """Yields each selected set, preprocessed, at its default size."""
    for name in context.select_names(sets):
        source = sets[name]
        yield name, source.generate_preprocessed(source.row_count), source.settings


def load_fit_inputs(context: BenchmarkContext) -> Iterator[NamedInput]:
    """Yields each selected input of the `fit` suite, min-max scaled."""
    for name in context.select_data_sets(FIT_SETTINGS):
        yield name, context.load_split(name).scale_features(), FIT_SETTINGS[name]
    yield from generate_inputs(context, NOISY_SETS)

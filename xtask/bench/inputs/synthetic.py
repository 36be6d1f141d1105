"""Seeded generators of classification data. Each returns the rows and their class indices."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import polars as pl
from numpy.random import Generator
from scipy.sparse import csr_matrix
from sklearn.preprocessing import normalize

from inputs.array_split import ArraySplit

LabelledRows: TypeAlias = tuple[Any, Any]
RowGenerator: TypeAlias = Callable[[Generator, int], LabelledRows]

BALANCED = (0.5, 0.5)
# Rounding keeps large CSV files about as compact as real ones.
DECIMAL_COUNT = 4


def generate_split(generate: RowGenerator, train_count: int, test_count: int) -> ArraySplit:
    rows, classes = generate(np.random.default_rng(0), train_count + test_count)
    train, test = slice(train_count), slice(train_count, None)
    return ArraySplit(rows[train], rows[test], classes[train], classes[test])


def flip_labels(rng: Generator, classes: Any, fraction: float) -> Any:
    return classes ^ (rng.random(len(classes)) < fraction)


def generate_blobs(
    rng: Generator,
    row_count: int,
    feature_count: int,
    distance: float,
    priors: tuple[float, ...] = BALANCED,
) -> LabelledRows:
    """One unit Gaussian for each class, with centres about `distance` apart."""
    centres = rng.normal(size=(len(priors), feature_count))
    centres *= distance / np.linalg.norm(centres[0] - centres[1])
    classes = rng.choice(len(priors), row_count, p=priors)
    return centres[classes] + rng.normal(size=(row_count, feature_count)), classes


def generate_noisy_clusters(
    rng: Generator,
    row_count: int,
    feature_count: int = 20,
    cluster_count: int = 256,
    noise_fraction: float = 0.05,
) -> LabelledRows:
    """Overlapping unit Gaussians in two classes, with `noise_fraction` of the labels flipped."""
    centres = rng.normal(size=(cluster_count, feature_count))
    clusters = rng.integers(cluster_count, size=row_count)
    rows = rng.normal(size=(row_count, feature_count))
    rows += centres[clusters]
    return rows.round(DECIMAL_COUNT), flip_labels(rng, clusters % 2, noise_fraction)


def generate_mixed_columns(rng: Generator, row_count: int) -> LabelledRows:
    """Skewed, integer, irrelevant and categorical columns, with a logistic label."""
    region_count, plan_count = 30, 4
    region_effects = rng.normal(size=region_count)
    plan_slopes = rng.normal(size=plan_count)
    region = rng.integers(region_count, size=row_count)
    plan = rng.integers(plan_count, size=row_count)
    log_income, usage, irrelevant = rng.normal(size=(3, row_count))
    age = rng.integers(18, 90, size=row_count)
    visit_count = rng.poisson(3, size=row_count)

    logit = region_effects[region] + plan_slopes[plan] * log_income
    logit += 1.5 * np.sin(3 * usage) + 2 * ((age > 60) & (visit_count > 2))
    columns = {
        "income": np.exp(10 + log_income).round(),
        "usage": usage.round(DECIMAL_COUNT),
        "irrelevant": irrelevant.round(DECIMAL_COUNT),
        "age": age,
        "visits": visit_count,
        "region": np.char.add("r", region.astype(str)),
        "plan": np.char.add("p", plan.astype(str)),
    }
    return pl.DataFrame(columns), (logit > rng.logistic(size=row_count)).astype(int)


def generate_embeddings(rng: Generator, row_count: int, feature_count: int) -> LabelledRows:
    """Unit f32 vectors near a subspace of 32 dimensions, as a text encoder produces."""
    latent_count, noise_scale = 32, 3
    latent, classes = generate_noisy_clusters(rng, row_count, latent_count, cluster_count=64)
    rows = latent @ rng.normal(size=(latent_count, feature_count))
    rows += rng.normal(scale=noise_scale, size=rows.shape)
    return normalize(rows).astype(np.float32), classes


def generate_checkerboard(rng: Generator, row_count: int) -> LabelledRows:
    rows = rng.random((row_count, 2))
    return rows, (4 * rows).astype(int).sum(axis=1) % 2


def generate_duplicates(rng: Generator, row_count: int) -> LabelledRows:
    """Repeats of 500 distinct rows, with 5% of the labels flipped."""
    rows, classes = generate_blobs(rng, 500, feature_count=10, distance=3)
    indices = rng.integers(len(rows), size=row_count)
    return rows[indices], flip_labels(rng, classes[indices], 0.05)


def generate_random_labels(rng: Generator, row_count: int) -> LabelledRows:
    return rng.random((row_count, 20)), rng.integers(2, size=row_count)


def generate_unscaled(rng: Generator, row_count: int) -> LabelledRows:
    """Features whose scales span six orders of magnitude, far from the origin."""
    rows, classes = generate_blobs(rng, row_count, feature_count=10, distance=6)
    return rows * np.logspace(-3, 3, 10) + 1e4, classes


def generate_text(rng: Generator, row_count: int) -> LabelledRows:
    """Documents of Zipf-distributed words, a fifth of which depend on the class."""
    vocabulary_size, document_length, class_count = 100_000, 80, 4
    classes = rng.integers(class_count, size=row_count)
    ranks = (vocabulary_size ** rng.random((row_count, document_length))).astype(int)
    is_topical = rng.random(ranks.shape) < 0.2
    words = (ranks + is_topical * 1000 * (1 + classes[:, None])) % vocabulary_size
    coordinates = np.repeat(np.arange(row_count), document_length), words.ravel()
    counts = csr_matrix((np.ones(words.size), coordinates), (row_count, vocabulary_size))
    return normalize(counts.log1p()), classes


def generate_categories(rng: Generator, row_count: int) -> LabelledRows:
    """Categorical columns with additive effects."""
    column_count, level_count = 10, 12
    effects = rng.normal(size=(column_count, level_count))
    codes = rng.integers(level_count, size=(row_count, column_count))
    totals = effects[np.arange(column_count), codes].sum(axis=1) + rng.normal(size=row_count)
    return np.char.add("level ", codes.astype(str)), (totals > np.median(totals)).astype(int)

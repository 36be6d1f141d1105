"""The peers that learn from a table with mixed column types."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
import pandas as pd
from context import BenchmarkContext
from inputs.file_split import FileSplit
from joblib import parallel_config
from measurement import Measurement
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR

from runners import processes

SMALL_GRID_C = [1, 8, 64]
# In units of 1 / the number of columns.
SMALL_GRID_GAMMA = np.array([1 / 16, 1 / 4, 1, 4])
SMALL_GRID_FOLDS = 3


def get_categorical_columns(features: pd.DataFrame) -> list[str]:
    return list(features.select_dtypes("category"))


def create_encoder(features: pd.DataFrame) -> Any:
    """One-hot encodes categories; imputes and standardises numbers."""
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    numeric = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return make_column_transformer((one_hot, get_categorical_columns(features)), remainder=numeric)


def create_catboost(features: pd.DataFrame, is_regression: bool, thread_count: int) -> Any:
    catboost = import_module("catboost")
    estimator = catboost.CatBoostRegressor if is_regression else catboost.CatBoostClassifier
    return estimator(
        cat_features=get_categorical_columns(features),
        thread_count=thread_count,
        allow_writing_files=False,
        verbose=False,
    )


def create_lightgbm(
    features: pd.DataFrame, is_regression: bool, thread_count: int, tree_count: int = 100
) -> Any:
    lightgbm = import_module("lightgbm")
    estimator = lightgbm.LGBMRegressor if is_regression else lightgbm.LGBMClassifier
    return estimator(n_estimators=tree_count, n_jobs=thread_count, verbose=-1)


def create_tuned_libsvm(features: pd.DataFrame, is_regression: bool, thread_count: int) -> Any:
    grid = {"C": SMALL_GRID_C, "gamma": SMALL_GRID_GAMMA / features.shape[1]}
    svm = SVR() if is_regression else SVC()
    search = GridSearchCV(svm, grid, cv=SMALL_GRID_FOLDS, n_jobs=thread_count)
    model = make_pipeline(create_encoder(features), search)
    if is_regression:
        return TransformedTargetRegressor(model, transformer=StandardScaler())
    return model


@dataclass(frozen=True)
class TablePeer:
    # The name in `--peers`, and of the cache file.
    key: str
    name: str
    package: str
    create_estimator: Callable[[pd.DataFrame, bool, int], Any]

    def load_or_measure(
        self, context: BenchmarkContext, split: FileSplit, directory: Path
    ) -> Measurement:
        """Returns the result that is cached in `directory`, measuring it if necessary."""
        fingerprint = f"{self.package} {version(self.package)}, data {split.compute_digest()}"
        measure = partial(processes.run_function, self.measure, split, context.peer_thread_count)
        return context.cache.load_or_measure(directory / f"{self.key}.json", fingerprint, measure)

    def measure(self, split: FileSplit, thread_count: int) -> Measurement:
        """Times one fit and one prediction, of rows that are already in memory."""
        data = split.read()
        model = self.create_estimator(data.train, split.is_regression, thread_count)

        start, cpu_start = perf_counter(), process_time()
        # Threads start at once, and `process_time` counts them. LIBSVM releases the GIL.
        with parallel_config(backend="threading"):
            model.fit(data.train, data.train_targets)
        fit_end = perf_counter()
        predictions = np.ravel(model.predict(data.test))
        end, cpu_end = perf_counter(), process_time()

        result = Measurement(self.name, end - start, end - fit_end, cpu_end - cpu_start)
        result.model_bytes = len(pickle.dumps(model))
        if split.is_regression:
            rmse = root_mean_squared_error(data.test_targets, predictions)
            result.error = data.normalize_rmse(rmse)
            return result
        result.error = float(np.mean(predictions != data.test_targets))
        if hasattr(model, "predict_proba") and len(model.classes_) == 2:
            result.log_loss = float(log_loss(data.test_targets, model.predict_proba(data.test)))
        return result


CATBOOST = TablePeer("catboost", "CatBoost", "catboost", create_catboost)
LIGHTGBM = TablePeer("lightgbm", "LightGBM", "lightgbm", create_lightgbm)
LIGHTGBM_1000 = TablePeer(
    "lightgbm-1000", "LightGBM, 1,000 trees", "lightgbm", partial(create_lightgbm, tree_count=1000)
)
TUNED_LIBSVM = TablePeer("libsvm", "Tuned LIBSVM", "scikit-learn", create_tuned_libsvm)

"""Anomaly detection without labels, beside an isolation forest."""

from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
import pandas as pd
from context import BenchmarkContext
from inputs.file_split import FileSplit
from inputs.tables import SAMPLE_ROW_COUNT, find_suite_tables
from reporting.table import Row, Table
from runners import command
from runners.table_peers import create_encoder
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from suites.suite import Suite

MAX_CONTAMINATION = 0.05


@dataclass
class AucTable(Table):
    our_aucs: list[float] = field(default_factory=list)
    peer_aucs: list[float] = field(default_factory=list)

    def add_aucs(self, name: str, ours: float, peer: float) -> None:
        self.our_aucs.append(ours)
        self.peer_aucs.append(peer)
        self.add_row({"Data": name, "AUC": f"{ours:.3f}", "IsolationForest's": f"{peer:.3f}"})

    def summarize(self) -> list[Row]:
        win_count = np.count_nonzero(np.greater(self.our_aucs, self.peer_aucs))
        row = {
            "Tables": str(len(self.rows)),
            "Mean AUC": f"**{fmean(self.our_aucs):.3f}**",
            "IsolationForest's": f"{fmean(self.peer_aucs):.3f}",
            "Tables where ours is higher": str(win_count),
        }
        return [row]


def compute_aucs(context: BenchmarkContext, split: FileSplit) -> tuple[float, float]:
    """Returns our AUC and the isolation forest's, with the rarest class as the anomaly."""
    data = split.read()
    rarest_class = pd.Series(data.train_targets).value_counts().idxmin()
    is_anomaly = data.train_targets == rarest_class
    max_anomaly_count = np.sum(~is_anomaly) * MAX_CONTAMINATION / (1 - MAX_CONTAMINATION)
    train = data.train[~is_anomaly | (np.cumsum(is_anomaly) <= max_anomaly_count)]

    forest = make_pipeline(create_encoder(train), IsolationForest(random_state=0)).fit(train)
    peer_scores = -forest.score_samples(data.test)
    with context.create_temporary_directory() as directory:
        unlabelled = FileSplit(directory)
        train.to_csv(unlabelled.train_path, index=False)
        data.test.to_csv(unlabelled.test_path, index=False)
        predictions = command.fit_and_predict(
            context, unlabelled.train_path, unlabelled.test_path, ["--task", "anomaly"]
        )
    expected = data.test_targets == rarest_class
    return roc_auc_score(expected, predictions["anomaly_score"]), roc_auc_score(
        expected, peer_scores
    )


def run_anomaly(context: BenchmarkContext) -> list[Table]:
    table = AucTable("Anomaly detection")
    for source in find_suite_tables(context):
        if not source.is_regression:
            splits = source.write_splits(context, SAMPLE_ROW_COUNT)
            ours, peer = np.mean([compute_aucs(context, split) for split in splits], axis=0)
            table.add_aucs(source.name, ours, peer)
    return [table]


ANOMALY = Suite(
    "anomaly",
    "Anomaly detection, beside IsolationForest",
    "`fit --task anomaly` on the classification splits of `tables`, without their labels. The "
    f"rarest class is the anomaly, and is limited to {MAX_CONTAMINATION:.0%} of the training rows. "
    "scikit-learn's `IsolationForest` has its default settings, on one-hot and imputed columns.",
    run_anomaly,
)

"""The drop-in LIBSVM tools, beside LIBSVM's own."""

from collections.abc import Sequence

from context import BenchmarkContext
from inputs.catalog import FIT_SETTINGS, TEXT_SETTINGS
from inputs.file_split import write_libsvm
from reporting.comparison import Comparison
from reporting.table import Table
from runners.libsvm_tools import ToolComparer

from suites.suite import Suite

# These have under 4,000 rows, so starting the process dominates.
SMALL_SETS = ("wdbc", "pima", "dna")
SETTINGS = {name: FIT_SETTINGS[name] for name in FIT_SETTINGS if name not in SMALL_SETS}
SETTINGS["news.tr"] = TEXT_SETTINGS


def run_tools(context: BenchmarkContext) -> Sequence[Table]:
    training = Comparison("`svm-train`")
    cross_validation = Comparison("`svm-train -v 5`")
    probabilities = Comparison("`svm-train -b 1`")
    prediction = Comparison("`svm-predict`")
    scaling = Comparison("`svm-scale -l 0`")
    for name in context.select_data_sets(SETTINGS):
        with context.create_temporary_directory() as directory:
            raw = context.load_split(name)
            comparer = ToolComparer(context, directory, name, raw.scale_features(), SETTINGS[name])
            peer_training = comparer.compare_training_and_prediction(training, prediction)
            if peer_training.seconds <= context.timeout_seconds:
                comparer.compare(cross_validation, f"{comparer.train_command} -v 5 train")
                comparer.compare(probabilities, f"{comparer.train_command} -b 1 train output")
            write_libsvm(directory / "raw", raw.train, raw.train_targets)
            comparer.compare(scaling, "svm-scale -l 0 raw")
    return [training, cross_validation, probabilities, prediction, scaling]


TOOLS = Suite(
    "tools",
    "LIBSVM's tools",
    "Whole processes with the same files and flags, beside the LIBSVM on the `PATH`, with the C "
    "and γ of `fit`. Both predict with our model file. `-v` and `-b` take five times as long as "
    "plain training, so they are skipped where that takes LIBSVM longer than `--timeout`.",
    run_tools,
)

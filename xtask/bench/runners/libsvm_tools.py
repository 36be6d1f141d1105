"""Times svm-train, svm-predict and svm-scale, ours and LIBSVM's, as whole processes."""

import hashlib
import math
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from context import BenchmarkContext
from inputs.array_split import ArraySplit
from inputs.file_split import write_libsvm
from measurement import WIDEMARGIN, Measurement, measure_best_time
from reporting.comparison import Comparison
from svm_settings import SvmSettings

from runners import processes


@dataclass
class ToolRun:
    measurement: Measurement
    # Shows that both sides did the same job: an accuracy, a support vector count or a digest.
    outcome: str = ""


def summarize_output(output: bytes) -> str:
    figures = re.findall(rb"(?:Accuracy|Total nSV) = (\S+)", output)
    return figures[-1].decode() if figures else hashlib.sha256(output).hexdigest()[:8]


class ToolComparer:
    """Runs both implementations on the files `train` and `test` in `directory`.

    A command line names the file that it writes `output`.
    """

    def __init__(
        self,
        context: BenchmarkContext,
        directory: Path,
        name: str,
        data: ArraySplit,
        settings: SvmSettings,
    ) -> None:
        peer_executable = shutil.which("svm-train")
        if peer_executable is None:
            raise RuntimeError("svm-train is not on the PATH; Debian has it in libsvm-tools")
        self.tool_directories = {
            WIDEMARGIN: context.get_executable("svm-train").parent,
            "LIBSVM": Path(peer_executable).parent,
        }
        self.directory = directory
        self.name = name
        self.train_command = f"svm-train -c {settings.c} -g {settings.gamma}"
        write_libsvm(directory / "train", data.train, data.train_targets)
        write_libsvm(directory / "test", data.test, data.test_targets)

    def run_tool(self, implementation: str, line: str, timeout: float = math.inf) -> ToolRun:
        tool, *arguments = line.split()
        command = [self.tool_directories[implementation] / tool, *arguments]
        stdout_path = self.directory / "stdout"

        def run_once() -> None:
            # Some file systems flush a file that replaces another, which would be timed.
            (self.directory / "output").unlink(missing_ok=True)
            stdout_path.unlink(missing_ok=True)
            with stdout_path.open("wb") as stdout:
                processes.run_program(command, timeout=timeout, cwd=self.directory, stdout=stdout)

        try:
            seconds, _ = measure_best_time(run_once)
        except TimeoutError:
            return ToolRun(Measurement(implementation, timeout, timed_out=True))
        outcome = summarize_output(stdout_path.read_bytes())
        return ToolRun(Measurement(implementation, seconds), outcome)

    def compare(self, table: Comparison, line: str, timeout: float = math.inf) -> Measurement:
        """Adds a row to `table`, and returns LIBSVM's time. Ours runs last, so its file remains."""
        peer = self.run_tool("LIBSVM", line, timeout)
        ours = self.run_tool(WIDEMARGIN, line)
        outcomes = {"Result": ours.outcome, "Peer's result": peer.outcome}
        table.add_pair(self.name, ours.measurement, peer.measurement, outcomes)
        return peer.measurement

    def compare_training_and_prediction(
        self, training: Comparison, prediction: Comparison, timeout: float = math.inf
    ) -> Measurement:
        """Both predict with our model. Returns LIBSVM's training time."""
        peer_training = self.compare(training, f"{self.train_command} train output", timeout)
        (self.directory / "output").rename(self.directory / "model")
        self.compare(prediction, "svm-predict test model output")
        return peer_training

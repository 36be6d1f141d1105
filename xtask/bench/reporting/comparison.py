"""A table of our times beside a peer's, which is summarised by the geometric mean of the ratios."""

from dataclasses import dataclass, field
from statistics import fmean, geometric_mean

from measurement import Measurement

from reporting.formats import (
    format_megabytes,
    format_percent,
    format_ratio,
    format_seconds,
    format_speedup,
)
from reporting.table import Row, Table


@dataclass
class Pair:
    name: str
    ours: Measurement
    peer: Measurement

    @property
    def speedup(self) -> float:
        return self.peer.seconds / self.ours.seconds


@dataclass
class Comparison(Table):
    pairs: list[Pair] = field(default_factory=list)

    def add_pair(
        self, name: str, ours: Measurement, peer: Measurement, extra_cells: Row | None = None
    ) -> None:
        self.pairs.append(Pair(name, ours, peer))
        row = {
            "Data": name,
            "Time, s": format_seconds(ours),
            "Peer's time": format_seconds(peer),
            "Speedup": format_speedup(ours, peer),
            "Peer": peer.implementation,
            "Score, %": format_percent(ours.score),
            "Peer's score": format_percent(peer.score),
        }
        if ours.peak_bytes is not None:
            row["Peak, MB"] = format_megabytes(ours.peak_bytes)
            row["Peer's peak"] = format_megabytes(peer.peak_bytes)
        self.add_row(row | (extra_cells or {}))

    def summarize(self) -> list[Row]:
        timed = [pair for pair in self.pairs if not pair.peer.under_load]
        if not timed:
            return []
        mean_speedup = geometric_mean(pair.speedup for pair in timed)
        has_timeouts = any(pair.peer.timed_out for pair in timed)
        lowest = min(timed, key=lambda pair: pair.speedup)
        row = {
            "Comparison": self.title,
            "Inputs": str(len(timed)),
            "Speedup": f"**{format_ratio(mean_speedup, has_timeouts)}**",
            "Lowest": f"{format_speedup(lowest.ours, lowest.peer)} ({lowest.name})",
        }
        scores = [
            (pair.ours.score, pair.peer.score)
            for pair in timed
            if pair.ours.score is not None and pair.peer.score is not None
        ]
        if scores:
            row["Score, %"] = format_percent(fmean(ours for ours, _ in scores))
            row["Peer's score"] = format_percent(fmean(peer for _, peer in scores))
        return [row]

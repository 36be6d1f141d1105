"""The chart of the table suite: each model's error and time."""

import io
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from measurement import WIDEMARGIN

from reporting.formats import format_number

OUR_COLOUR, PEER_COLOUR, GRID_COLOUR = "#1f6fc0", "#70757d", "#e3e5e8"
STYLE: dict[Any, Any] = {
    "font.size": 10,
    "svg.fonttype": "none",
    # A fixed salt makes the same figures give the same bytes.
    "svg.hashsalt": WIDEMARGIN,
}


@dataclass
class ChartEntry:
    label: str
    relative_error: float
    seconds: float

    @property
    def colour(self) -> str:
        return OUR_COLOUR if self.label.startswith(WIDEMARGIN) else PEER_COLOUR


def draw_panel(
    axes: Axes, title: str, entries: list[ChartEntry], values: list[float], texts: list[str]
) -> None:
    """Draws a dot plot, since neither axis starts at zero."""
    for index, (entry, value, text) in enumerate(zip(entries, values, texts, strict=True)):
        axes.plot(value, index, "o", color=entry.colour, markersize=9)
        background = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.annotate(
            text, (value, index), (9, 0), textcoords="offset points", va="center", bbox=background
        )
    axes.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    axes.margins(x=0.35, y=0.6 / len(entries))
    axes.grid(axis="y", color=GRID_COLOUR)
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.spines["bottom"].set_color(PEER_COLOUR)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", which="both", colors=PEER_COLOUR)


def draw_chart(entries: list[ChartEntry], caption: str) -> str:
    """Returns an SVG document, with the lowest error at the top."""
    entries = sorted(entries, key=lambda entry: entry.relative_error, reverse=True)
    errors = [entry.relative_error for entry in entries]
    seconds = [entry.seconds for entry in entries]
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(8, 1.1 + 0.32 * len(entries)), layout="constrained")
        error_axes, time_axes = figure.subplots(ncols=2, sharey=True, gridspec_kw={"wspace": 0.06})

        error_axes.axvline(1, color=GRID_COLOUR)
        error_texts = [f"{error:.2f}" for error in errors]
        draw_panel(error_axes, "Test error, relative to CatBoost", entries, errors, error_texts)
        error_axes.set_yticks(range(len(entries)), [entry.label for entry in entries])

        time_axes.set_xscale("log")
        time_axes.xaxis.set_major_formatter("{x:g}")
        time_axes.xaxis.set_minor_formatter("")
        time_texts = [f"{format_number(duration)} s" for duration in seconds]
        draw_panel(time_axes, "Seconds to train and test", entries, seconds, time_texts)

        figure.supxlabel(caption, fontsize="small", color=PEER_COLOUR)
        document = io.StringIO()
        figure.savefig(document, format="svg", metadata={"Date": None})
    return document.getvalue()

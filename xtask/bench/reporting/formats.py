"""The formats of the figures in a table. A quantity that is None gives an empty cell."""

import math

from measurement import Measurement


def format_number(value: float | None) -> str:
    """Gives three significant digits, with no exponent."""
    if value is None:
        return ""
    decimal_count = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{decimal_count}f}"


def format_ratio(ratio: float, is_lower_bound: bool = False) -> str:
    return f"{'> ' if is_lower_bound else ''}{format_number(ratio)}×"


def format_seconds(measurement: Measurement) -> str:
    prefix = "> " if measurement.timed_out else ""
    suffix = " (under load)" if measurement.under_load else ""
    return f"{prefix}{format_number(measurement.seconds)}{suffix}"


def format_speedup(ours: Measurement, peer: Measurement) -> str:
    """Gives an empty cell if the peer was timed under load."""
    return "" if peer.under_load else format_ratio(peer.seconds / ours.seconds, peer.timed_out)


def format_growth(smaller: Measurement | None, larger: Measurement) -> str:
    """Gives the time on the larger input over the time on the smaller one."""
    if smaller is None or smaller.timed_out:
        return ""
    return format_ratio(larger.seconds / smaller.seconds, larger.timed_out)


def format_percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.2f}"


def format_megabytes(byte_count: int | None) -> str:
    return "" if byte_count is None else format_number(byte_count / 1e6)

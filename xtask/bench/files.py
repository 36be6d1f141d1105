"""File output that an interrupted run cannot truncate."""

from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f"{path.name}.partial")
    temporary_path.write_text(text, encoding="utf-8", newline="")
    temporary_path.replace(path)

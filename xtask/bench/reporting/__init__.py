"""Turns measurements into Markdown tables, docs/performance.md and its chart."""

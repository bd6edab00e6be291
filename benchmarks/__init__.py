"""Timings and comparisons. See docs/performance.md."""

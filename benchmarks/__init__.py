"""Timings and comparisons. See docs/contributors/performance.md."""

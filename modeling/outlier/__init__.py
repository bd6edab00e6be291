"""The arithmetic of the outlier scheme, on vectors. See docs/outlier.md."""

"""Fitting `surprise` to votes. See docs/learning.md."""

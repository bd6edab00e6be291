"""Fitting `surprise` to votes. See docs/researchers/learning.md."""

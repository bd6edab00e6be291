"""Fits and tests the weights of the `surprise` scheme. See docs/researchers/model-card.md."""

"""Fits and tests the weights of the `surprise` scheme. See docs/model-card.md."""

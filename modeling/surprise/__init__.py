"""The model behind the `surprise` scheme. See docs/model-card.md."""

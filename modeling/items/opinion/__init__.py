"""How well people speak of an item."""

"""Ranks the dishes of a venue, or the attractions of a city, from its reviews."""

"""Files to tables of reviews and votes."""

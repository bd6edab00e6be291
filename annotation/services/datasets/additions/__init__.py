"""Changes to a dataset: what a file would add, merging venues, and taking either back."""

"""The Django app: datasets, runs, studies and votes."""

"""Runs, item runs, evaluations, and outside and learned schemes."""

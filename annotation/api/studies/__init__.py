"""Pairs, people, voting and results."""

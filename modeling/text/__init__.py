"""Sentences, words and language: the only splitters."""

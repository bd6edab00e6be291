"""Votes written as short strings, read as a file of votes would be."""

import json

from modeling.stats.summary import summarise
from modeling.stats.vote_files import read_votes
from modeling.stats.votes import Design
from tests.support.samples import csv_bytes

COLUMNS = ["annotator", "pair", "choice", "left", "right"]


def rows_of(*ballots, schemes="ab", first_pair=0):
    """One string for each annotator, with a scheme, - (undecided) or a space for each pair."""
    return [
        (annotator, pair, mark.replace("-", "undecided"), *schemes)
        for annotator, marks in enumerate(ballots)
        for pair, mark in enumerate(marks, start=first_pair)
        if mark != " "
    ]


def summary_of_rows(rows, columns=COLUMNS, **design):
    return summarise(read_votes(csv_bytes(rows, columns)).votes, Design(**design))


def summary_of(*ballots, **design):
    return summary_of_rows(rows_of(*ballots), **design)


def figures_of(summary):
    return json.loads(summary.to_json(simulated=False))

"""Prints the model card's figures: python -m training.evaluate DATA [WORK]

WORK is training.build's folder. It has the weights that were fitted without each graded corpus.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from modeling.evaluation.metrics import chance_ndcg, mean_interval, ndcg
from modeling.reader import answers as column
from modeling.reader.reading import LIKELY_AN_INCIDENT, Depth, Reader
from modeling.schemes.explanations import INCIDENT_NAMES
from modeling.schemes.surprise.judging import Verdicts, judge
from training.data import (
    GRADED_CORPORA,
    LABELS,
    Data,
    Example,
    grade_of,
    incident_of,
    invented,
    is_for_tuning,
    opinion_sentences,
)

_FILLER = (
    "We came here on a Tuesday with some friends.",
    "It is close to the station.",
    "The menu has a lot of options.",
    "I ordered the chicken and my wife had a salad.",
    "Staff were friendly and the prices are reasonable.",
    "Overall a decent place.",
)


class Graded(NamedTuple):
    text: str
    grade: int
    reason: str = ""
    incident: str = ""


Venues = dict[str, list[Graded]]


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells), "|")


def share(hits: Iterable[object]) -> str:
    counted = list(map(bool, hits))
    return f"{np.mean(counted):.1%} of {len(counted)}" if counted else "-"


def graded_venues(data: Data) -> dict[str, Venues]:
    corpora: dict[str, Venues] = defaultdict(lambda: defaultdict(list))
    for review, row in data.graded():
        graded = Graded(review.text, int(row["grade"]), row["reason"])
        corpora[review.corpus][review.venue].append(graded)
    for review, row in data.labelled(LABELS / "test_reviews.csv"):
        graded = Graded(review.text, grade_of(row["code"]), incident=incident_of(row["code"]))
        corpora[review.corpus][row["group"]].append(graded)
    return corpora


def judged(venues: Venues, reader: Reader) -> tuple[Verdicts, list[np.ndarray]]:
    """The verdicts, and each venue's scores. An unread review comes last."""
    sizes = list(map(len, venues.values()))
    texts = [review.text for own in venues.values() for review in own]
    verdicts = judge(texts, np.arange(len(sizes)).repeat(sizes), reader)
    return verdicts, np.split(np.nan_to_num(verdicts.scores, nan=-2), np.cumsum(sizes)[:-1])


def ndcgs(venues: Venues, reader: Reader) -> dict[str, tuple[float, float]]:
    """By venue: chance's and ours."""
    found = {}
    for (name, own), scores in zip(venues.items(), judged(venues, reader)[1], strict=True):
        if (grades := np.array([review.grade for review in own], float)).any():
            found[name] = chance_ndcg(grades), ndcg(grades[np.argsort(-scores, kind="stable")])
    return found


def used_in_design(venue: str) -> bool:
    """The few constants of judging.py were chosen on this half of the venues."""
    return crc32(venue.encode()) % 2 == 0


def report_ranking(corpora: dict[str, Venues], readers: dict[str, Reader]) -> None:
    found = {name: ndcgs(corpora[name], reader) for name, reader in readers.items()}
    groups = {name: list(own.values()) for name, own in found.items()}
    groups["all"] = [pair for own in found.values() for pair in own.values()]
    groups["not used in design"] = [
        pair for own in found.values() for venue, pair in own.items() if not used_in_design(venue)
    ]
    print_row("NDCG@5", "venues", "chance", "surprise", "low", "high")
    for name, pairs in groups.items():
        chance, ours = np.array(pairs).T
        print_row(name, len(ours), chance.mean(), ours.mean(), *mean_interval(ours))


def report_explanations(corpora: dict[str, Venues], readers: dict[str, Reader]) -> None:
    why = [judged(corpora[name], reader)[0].explanations for name, reader in readers.items()]
    reasons, notable = (
        np.concatenate([getattr(w, n) for w in why]) for n in ("reasons", "notable")
    )
    graded = [review for name in readers for own in corpora[name].values() for review in own]
    claims = {
        name: (reasons >> bit & 1 == 1, np.array([review.reason == name for review in graded]))
        for bit, name in enumerate(column.REASONS)
    }
    for grade in (1, 2):
        claims[f"notable, grade {grade} or more"] = (
            notable,
            np.array([r.grade >= grade for r in graded]),
        )
    print_row("statement", "precision", "recall")
    for name, (shown, true) in claims.items():
        print_row(name, share(true[shown]), share(shown[true]))


def report_padding(corpora: dict[str, Venues], readers: dict[str, Reader]) -> None:
    """Pads one review of each venue, and sees whether it is among the venue's first five."""
    paddings: dict[str, Callable[[list[str]], Sequence[str]]] = {
        "none": lambda routine: (),
        "six plain sentences": lambda routine: _FILLER,
        "four of the venue's routine reviews": lambda routine: random.choices(routine, k=4),
    }
    print_row("padding", "grade 0 in the top five", "grade 2 in the top five")
    for label, pad in paddings.items():
        shares = []
        for grade in (0, 2):
            hits = []
            for corpus, reader in readers.items():
                padded = {}
                for name, own in corpora[corpus].items():
                    random.seed(name)
                    routine = [review.text for review in own if review.grade == 0]
                    if routine and (alike := [review for review in own if review.grade == grade]):
                        chosen, more = random.choice(alike), pad(routine)
                        text = "\n".join(
                            [*more[: len(more) // 2], chosen.text, *more[len(more) // 2 :]]
                        )
                        padded[name] = [Graded(text, grade), *(r for r in own if r is not chosen)]
                hits += [(scores > scores[0]).sum() < 5 for scores in judged(padded, reader)[1]]
            shares.append(share(hits))
        print_row(label, *shares)


def report_incidents(groups: dict[str, list[tuple[str, str]]], reader: Reader) -> None:
    """Each group has texts with their true kinds."""
    print_row("incidents", "found", "of the right kind", "false", "kept by the skimmer")
    for name, cases in groups.items():
        texts, true = [text for text, _ in cases], np.array([kind for _, kind in cases])
        found = np.array(INCIDENT_NAMES)[
            judge(texts, np.arange(len(texts)), reader).explanations.incident
        ]
        close = reader.read(texts, Depth.CLOSE)
        harm = np.split(close.answers[:, column.INCIDENT], close.offsets[1:-1])
        seen_closely = np.array([own.max(initial=-np.inf) >= LIKELY_AN_INCIDENT for own in harm])
        real, flagged = true != "", found != ""
        print_row(
            name,
            share(flagged[real]),
            share((found == true)[real & flagged]),
            share(flagged[~real]),
            share(flagged[real & seen_closely]),
        )


def incident_groups(data: Data, corpora: dict[str, Venues]) -> dict[str, list[tuple[str, str]]]:
    groups = defaultdict(list)
    for review, row in data.labelled(data.folder / "labels/incidents.csv"):
        groups["real incidents and near misses"].append(
            (review.text, row["kind"].replace("none", ""))
        )
    for name in sorted(corpora.keys() - GRADED_CORPORA):
        groups[f"random {name}"] = [
            (r.text, r.incident) for own in corpora[name].values() for r in own
        ]
    for example in invented(LABELS / "test_invented.csv"):
        groups[f"invented, {example.language}, {example.corpus}"].append(
            (example.text, example.incident)
        )
        if example.language != "en":
            groups["invented, all but English"].append((example.text, example.incident))
    return dict(sorted(groups.items()))


def report_opinions(groups: dict[str, list[Example]], reader: Reader) -> None:
    """A target is "given" as a menu gives it, and "found" if an opinion overlaps it."""
    print_row(
        "targets",
        "given: right",
        "given: complaints",
        "found",
        "found and right",
        "complaints found",
        "precision",
    )
    for name, examples in groups.items():
        rows, matched = [], []
        for example, opinions in zip(
            examples, reader.opinions([e.text for e in examples]), strict=True
        ):
            found = list(opinions or ())
            matched += [
                any(t.start < o.end and o.start < t.end for t in example.targets) for o in found
            ]
            for target in (one for one in example.targets if one.polarity != "neutral"):
                given = opinions and opinions.about(target.start, target.end)
                own = next(
                    (o for o in found if target.start < o.end and o.start < target.end), None
                )
                said = [opinion and opinion.polarity == target.polarity for opinion in (given, own)]
                rows.append((target.polarity == "negative", bool(own), *map(bool, said)))
        complaint, found_it, given_right, right = np.array(rows).T
        cells = given_right, given_right[complaint], found_it, right, right[complaint], matched
        print_row(name, *map(share, cells))


def opinion_groups(data: Data) -> dict[str, list[Example]]:
    groups = defaultdict(list)
    for example in opinion_sentences(data.folder / "labels/semeval_opinions.csv.gz"):
        groups[f"people's, {example.corpus}"].append(example)
        groups[f"people's, all {'English' if example.language == 'en' else 'others'}"].append(
            example
        )
    for example in filter(is_for_tuning, data.examples()):
        if example.targets and example.corpus != "mams":
            origin = "invented" if example.source == "invented" else "real"
            groups[f"tuning, {origin}, {example.language}"].append(example)
    return dict(sorted(groups.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, nargs="?")
    arguments = parser.parse_args()
    data, shipped = Data(arguments.data), Reader()
    corpora = graded_venues(data)
    if arguments.work:
        readers = {
            name: Reader(weights=arguments.work / f"without-{name}") for name in GRADED_CORPORA
        }
        for report in (report_ranking, report_explanations, report_padding):
            report(corpora, readers)
    report_ranking(corpora, dict.fromkeys(sorted(corpora.keys() - GRADED_CORPORA), shipped))
    report_incidents(incident_groups(data, corpora), shipped)
    report_opinions(opinion_groups(data), shipped)


if __name__ == "__main__":
    main()

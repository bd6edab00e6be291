"""Precision and recall of mention finding on model-labelled sentences, and of name proposals.

    python -m benchmarks.mentions DATA_FOLDER [--print-sample | --errors] [--proposals]

The folder holds restaurant_reviews.csv.gz and restaurant_menus.csv. `--print-sample` prints
a sample of held-out sentences and their menus for labelling, without running the matcher.
"""

import argparse
import csv
import gzip
import hashlib
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from scipy.stats import binomtest

from modeling.common.phrasing import ENGLISH_STOP_WORDS
from modeling.files.reviews import Review
from modeling.items.linking import link_items
from modeling.items.names import name_words
from modeling.items.proposals import propose_menus
from modeling.reader.reading import Reader
from modeling.text.sentences import sentence_spans
from modeling.text.words import words_in
from training.data import LABELS as TRAINING_LABELS
from training.data import rows_of

LABELS = Path(__file__).with_name("mention_labels.csv")
SEED = 1
# Most sentences name no dish, so more are drawn from those that share a word with the menu.
WITH_MENU_WORD, WITHOUT = 140, 30


class Sentence(NamedTuple):
    row: int  # of the reviews file, from 0
    start: int
    end: int


def load(folder: Path) -> tuple[list[Review], list[tuple[str, str]]]:
    """The reviews, each with its row as its id, and each menu row's venue and line."""
    with gzip.open(
        folder / "restaurant_reviews.csv.gz", "rt", encoding="utf-8", newline=""
    ) as file:
        reviews = [
            Review(row["text"], str(number), row["venue_id"], row["venue_name"], "", row["user_id"])
            for number, row in enumerate(csv.DictReader(file))
        ]
    with (folder / "restaurant_menus.csv").open(encoding="utf-8", newline="") as file:
        return reviews, [(row["venue_id"], row["item"]) for row in csv.DictReader(file)]


def held_out_menus(lines: list[tuple[str, str]]) -> dict[str, list[str]]:
    """A quarter of the restaurants. The matcher was designed on the others."""
    venues = sorted({venue for venue, _ in lines}, key=_digest)
    return {
        venue: [line for owner, line in lines if owner == venue]
        for venue in venues[len(venues) // 4 : len(venues) // 2]
    }


def draw(reviews: list[Review], menus: dict[str, list[str]]) -> list[Sentence]:
    """From reviews whose targets the reader was not fitted on."""
    fitted = {
        row["review_id"]
        for row in rows_of(TRAINING_LABELS / "passages.csv")
        if row["corpus"] == "restaurant_reviews" and row["targets"]
    }
    menu_stems = {venue: _stems(" ".join(menu)) for venue, menu in menus.items()}
    strata = defaultdict(list)
    for row, review in enumerate(reviews):
        if review.venue_id in menus and review.review_id not in fitted:
            for start, end in sentence_spans(review.text):
                shares = not menu_stems[review.venue_id].isdisjoint(_stems(review.text[start:end]))
                strata[shares].append(Sentence(row, start, end))
    for sentences in strata.values():
        sentences.sort(key=lambda sentence: _digest(f"{SEED} {sentence.row} {sentence.start}"))
    return sorted(strata[True][:WITH_MENU_WORD] + strata[False][:WITHOUT])


def _stems(text: str) -> set[str]:
    words = set(words_in(text)) - ENGLISH_STOP_WORDS
    return {word.removesuffix("s")[:5] for word in words if len(word) > 2}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def print_sample(reviews: list[Review], lines: list[tuple[str, str]]) -> None:
    menus = held_out_menus(lines)
    sample = draw(reviews, menus)
    for venue in menus:
        print(f"\n# {venue}")
        print(" | ".join(f"{n} {line}" for n, (owner, line) in enumerate(lines) if owner == venue))
        for row, start, end in sample:
            if reviews[row].venue_id == venue:
                print(f"{row},{start},{end}: {reviews[row].text[start:end]}")


def score(reviews: list[Review], lines: list[tuple[str, str]], *, show_errors: bool) -> None:
    """Counts pairs of a sentence and an item that it mentions."""
    labels, menus, found = list(rows_of(LABELS)), defaultdict(list), defaultdict(list)
    for owner, line in lines:
        menus[owner].append(line)
    labelled = [reviews[row] for row in {int(label["row"]) for label in labels}]
    for venue in link_items(labelled, menus, Reader()):
        mentions = venue.mentions
        for review, item, start in zip(mentions.review, mentions.item, mentions.start, strict=True):
            found[int(venue.reviews[review].review_id)].append((start, venue.items[item]))

    samples: dict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        row, start, end = (int(label[field]) for field in Sentence._fields)
        given = {name_words(item) for place, item in found[row] if start <= place < end}
        wanted = set()
        for dish in label["menu_rows"].split():
            # "3|9" is one dish that the menu lists twice, so either row is right.
            either = {name_words(lines[int(n)][1]) for n in dish.split("|")}
            wanted.add(min(either & given or either))
        samples[label["sample"]].update(
            right=len(wanted & given), precision=len(given), recall=len(wanted)
        )
        if show_errors and wanted != given:
            print(f"{reviews[row].text[start:end]}\n  +{given - wanted} -{wanted - given}")
    for sample, counts in samples.items():
        for measure in ("precision", "recall"):
            test = binomtest(counts["right"], counts[measure])
            low, high = test.proportion_ci(method="wilson")
            print(
                f"{sample}: {measure} {test.statistic:.3f} "
                f"({test.k}/{test.n}; 95% interval {low:.2f} to {high:.2f})"
            )


def score_proposals(reviews: list[Review], lines: list[tuple[str, str]]) -> None:
    """A proposal is on the menu if the matcher finds an item in "We had the <proposal>."."""
    menus = held_out_menus(lines)
    reviews = [review for review in reviews if review.venue_id in menus]
    proposed = [
        Review(f"We had the {name}.", venue_id=venue)
        for venue, names in propose_menus(reviews, Reader()).items()
        for name in names
    ]
    on_menu = covered = top = 0
    for real, trial in zip(
        link_items(reviews, menus, Reader()), link_items(proposed, menus, Reader()), strict=True
    ):
        on_menu += len(set(trial.mentions.review))
        most_mentioned = (-real.mention_counts).argsort(kind="stable")[:10]
        covered += int((trial.mention_counts[most_mentioned] > 0).sum())
        top += len(most_mentioned)
    print(f"Proposals: {on_menu}/{len(proposed)} are on the menu")
    print(f"They cover {covered}/{top} of the ten most mentioned items of each menu")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--print-sample", action="store_true")
    parser.add_argument("--errors", action="store_true")
    parser.add_argument("--proposals", action="store_true")
    arguments = parser.parse_args()
    reviews, lines = load(arguments.folder)
    if arguments.print_sample:
        print_sample(reviews, lines)
    else:
        score(reviews, lines, show_errors=arguments.errors)
    if arguments.proposals:
        score_proposals(reviews, lines)


if __name__ == "__main__":
    main()

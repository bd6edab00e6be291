"""From files to the tables of both papers, each as CSV and LaTeX, with no server.

    python examples/paper_tables.py OUT                  # on invented data
    python examples/paper_tables.py OUT --reviews reviews.csv --votes votes.csv \
        --item-reviews attractions.csv --truth truth.csv
"""

from argparse import ArgumentParser
from collections import Counter
from importlib.resources import files
from math import log
from pathlib import Path
from statistics import fmean

import samr_platform as samr

HERE, DEMO = Path(__file__).parent, Path(str(files("annotation") / "demo"))
INVENTED = {
    "reviews": DEMO / "invented_reviews.csv",
    "votes": HERE / "simulated_votes.csv",
    "menu": DEMO / "invented_menus.csv",
    "truth": HERE / "invented_truth.csv",
}


def rare_here(reviews: samr.Table[samr.Review]) -> list[float]:
    """A scheme of our own: words that the venue's other reviews do not use."""
    words = [set(review.text.lower().split()) for review in reviews]
    venues = reviews["venue_id"]
    uses = Counter((venue, word) for venue, own in zip(venues, words, strict=True) for word in own)
    return [
        fmean(-log(uses[venue, word]) for word in own)
        for venue, own in zip(venues, words, strict=True)
    ]


def first_paper(out: Path, reviews: Path, votes: Path | None, *, invented: bool) -> None:
    # The invented corpus is tiny. The paper has 20 topics and 10 datasets, which are the defaults.
    topics, min_count, datasets = (4, 2, 3) if invented else (20, 5, 10)
    schemes = ["samr-vt", "samr-v", "chi2", "yates", "tfidf"]
    evaluation = samr.evaluate(
        reviews,
        [*schemes, rare_here],
        topics=topics,
        min_count=min_count,
        datasets=datasets,
        invented=invented,
    )
    evaluation.save(out / "pseudo-venues")  # Tables 9 to 11, and the tests between schemes
    print(evaluation.tables["summary"], evaluation.verdict, sep="\n\n", end="\n\n")

    ranked = samr.rank(reviews, "samr-vt", topics=topics, min_count=min_count)
    mark = "invented-" * invented
    ranked.topics.save(out / f"{mark}topics.csv")  # Table 5
    pairs = samr.pairs(reviews, ["samr-vt", "chi2"], topics=topics, min_count=min_count)
    pairs.save(out / f"{mark}pairs.csv")  # what annotators would vote on
    if votes:
        agreement = samr.agreement(votes)
        agreement.save(out / "votes")  # Tables 7 and 8
        print(agreement.tables["by_annotator"], end="\n\n")


def second_paper(
    out: Path, reviews: Path, menu: Path | None, truth: Path, *, invented: bool
) -> None:
    items = samr.items(
        reviews, menu=menu, truth=truth, min_count=1 if invented else 5, invented=invented
    )
    assert items.evaluation
    items.evaluation.save(out / "items")  # the dataset's statistics, and NDCG by city
    print(items.evaluation.tables["statistics"], items.evaluation.tables["venues"], sep="\n\n")


def main() -> None:
    parser = ArgumentParser(
        description="Write both papers' tables. With no files, of invented data."
    )
    parser.add_argument("out", type=Path, help="A folder for the tables.")
    for name in ("reviews", "votes", "item-reviews", "menu", "truth"):
        parser.add_argument(f"--{name}", type=Path)
    given = parser.parse_args()
    if invented := not any(getattr(given, name) for name in (*INVENTED, "item_reviews")):
        vars(given).update(INVENTED)
    item_reviews = given.item_reviews or given.reviews
    if not (given.reviews or (item_reviews and given.truth)):
        parser.error("Give --reviews, or --item-reviews and --truth.")
    if given.reviews:
        first_paper(given.out, given.reviews, given.votes, invented=invented)
    if given.truth:
        second_paper(given.out, item_reviews, given.menu, given.truth, invented=invented)


if __name__ == "__main__":
    main()

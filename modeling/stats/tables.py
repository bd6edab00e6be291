"""A summary as flat tables, for the terminal and for CSV."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Any

from modeling.common.phrasing import decimal, percent
from modeling.common.settings import UNDECIDED
from modeling.stats.breakdowns import Group
from modeling.stats.intervals import Interval, defined
from modeling.stats.judges import JudgeSummary
from modeling.stats.summary import Summary
from modeling.stats.votes import busiest
from modeling.stats.wording import ENDLESS_SCORE

MOST_IN_COUPLES = 300
_SHARES = dict.fromkeys(["share", "low", "high"], percent)
_HEADINGS = {
    "review": "Text",
    "venue_id": "Venue or prompt",
    "bangdiwala_b": "Bangdiwala's B",
    "chance_b": "B by chance",
    "cohen_kappa": "Cohen's κ",
}


@dataclass(frozen=True)
class Table:
    name: str
    columns: dict[str, Callable[[Any], str]]  # with how to write each for people
    rows: list[Sequence[object]]

    @property
    def text_columns(self) -> int:
        """How many hold names. They come first."""
        return sum(isinstance(cell, str) for cell in self.rows[0])

    def written(self) -> list[list[str]]:
        header = [_HEADINGS.get(name, name.replace("_", " ").capitalize()) for name in self.columns]
        writers = self.columns.values()
        rows = ([write(cell) for write, cell in zip(writers, r, strict=True)] for r in self.rows)
        return [header, *rows]


def _score(score: float | None) -> str:
    return f"{score:.1e}" if score and score > ENDLESS_SCORE else decimal(score)


def _ends(interval: Interval | None) -> tuple[float | None, float | None]:
    return interval or (None, None)


def shares_table(summary: Summary) -> Table:
    """It has no rows where they are withheld."""
    return Table(
        "shares",
        {
            **dict.fromkeys(["scheme", "votes"], str),
            **dict.fromkeys(["mean_share", "pooled_share", "low", "high"], percent),
        },
        [
            (
                *(name, summary.total.votes[name]),
                *(summary.mean_share[name], summary.pooled_share[name]),
                *_ends(summary.share_interval[name]),
            )
            for name in summary.schemes
            if not summary.withheld
        ],
    )


def strengths_table(summary: Summary) -> Table:
    return Table(
        "bradley_terry",
        {"scheme": str, "group": str}
        | dict.fromkeys(["score", "low", "high"], _score)
        | dict.fromkeys(["wins", "losses", "undecided"], str),
        [
            (s.scheme, s.group, s.score, *_ends(s.interval), s.wins, s.losses, s.undecided)
            for s in summary.bradley_terry or []
        ],
    )


def matchups_table(summary: Summary) -> Table:
    return Table(
        "head_to_head",
        {"scheme": str, "rival": str, "wins": str, "losses": str, **_SHARES},
        [(m.scheme, m.rival, m.wins, m.losses, m.share, *m.interval) for m in summary.head_to_head],
    )


def agreement_levels_table(summary: Summary) -> Table:
    return Table(
        "agreement",
        {"agreement": str, "observed": decimal, "chance": decimal},
        [
            ("Mean Bangdiwala's B", summary.mean_bangdiwala_b, summary.chance_bangdiwala_b),
            ("Mean Cohen's κ", summary.mean_cohen_kappa, summary.chance_cohen_kappa),
            ("Krippendorff's α", summary.krippendorff_alpha, summary.chance_krippendorff_alpha),
        ],
    )


def groups_table(name: str, groups: dict[str, Group]) -> Table:
    return Table(
        f"by_{name}",
        {name: str, "scheme": str, "votes": str, **_SHARES},
        [
            (label, scheme, votes, group.share[scheme], *_ends(group.share_interval[scheme]))
            for label, group in groups.items()
            for scheme, votes in group.votes.items()
        ],
    )


def _couples_table(summary: Summary) -> Table:
    names, people = summary.votes.annotators, busiest(summary.votes.annotator, MOST_IN_COUPLES)
    return Table(
        "between_annotators",
        dict.fromkeys(["annotator", "other", "common_pairs"], str)
        | dict.fromkeys(["bangdiwala_b", "chance_b", "cohen_kappa"], decimal),
        [
            (names[first], names[second], int(common), *map(defined, levels))
            for some in summary.agreement.couples(people)
            for first, second, common, *levels in zip(*(c.tolist() for c in some), strict=True)
        ],
    )


def judges_tables(judges: Sequence[JudgeSummary]) -> list[Table]:
    matches = Table(
        "judges",
        {"judge": str, "undecided": str, "agreement": str, "votes": str, **_SHARES},
        [
            (one.judge, undecided, name, match.votes, match.share, *match.interval)
            for one in judges
            for undecided, both in (("left out", one.decided), ("counted", one.with_undecided))
            for name, match in (
                ("judge with people", both.with_people),
                ("people with each other", both.among_people),
            )
            if match
        ],
    )
    places = Table(
        "judges_rankings",
        {"judge": str, "scheme": str} | dict.fromkeys(["by_people", "by_judge"], "{:g}".format),
        [(one.judge, *astuple(place)) for one in judges for place in one.ranking],
    )
    return [matches, places]


def every_table(summary: Summary) -> Iterator[Table]:
    """Those that have rows."""
    biases = {"shown first": summary.side_bias, "longer": summary.length_bias}
    tables = (
        shares_table(summary),
        strengths_table(summary),
        matchups_table(summary),
        agreement_levels_table(summary),
        groups_table("category", summary.by_category()),
        groups_table("venue_id", summary.by_venue()),
        Table(
            "biases",
            {"review": str, "votes": str, **_SHARES},
            [(name, one.votes, one.share, *one.interval) for name, one in biases.items() if one],
        ),
        Table(
            "by_annotator",
            {"annotator": str, "choice": str, "votes": str, "share": percent},
            [
                (name, choice, votes, tally.share.get(choice))
                for name, tally in summary.annotators.items()
                for choice, votes in (tally.votes | {UNDECIDED: tally.undecided}).items()
            ],
        ),
        _couples_table(summary),
        *judges_tables(summary.judges),
    )
    return (table for table in tables if table.rows)

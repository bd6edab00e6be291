"""What the dashboard and the report show of a study's results."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from annotation.models.studies import Study, StudyEvent
from annotation.views.common.charts import agreement_boxes, strength_whisker, whisker
from annotation.views.common.filters import COLOURS
from modeling.stats.agreement import agreement_table, most_compared
from modeling.stats.breakdowns import Group, Matchup
from modeling.stats.intervals import defined
from modeling.stats.judges import JudgeSummary
from modeling.stats.shares import Tally
from modeling.stats.summary import MOST_FEATURED, Summary
from modeling.stats.tables import agreement_levels_table
from modeling.stats.verdict import PEOPLE, THESE, Verdict
from modeling.stats.votes import NONE, busiest, distinct
from modeling.stats.wording import bias_findings, score_span, span, strength_notes, words_for

_MOST_IN_HEAT_MAP = 9
_SHADES = 10
_FEW_IN_COMMON = 10
_TOP_PLACES = 5
_ONE_OF_MANY = "a unmarked"  # colours cannot tell so many apart

Context = dict[str, Any]


class Key(NamedTuple):
    label: str
    colour: str


class ShareRow(NamedTuple):
    cells: Sequence[tuple[int | None, float | None]]  # each featured scheme's votes and share
    undecided: int | None


class Person(NamedTuple):
    place: int  # in the votes' annotators
    number: str
    name: str

    def __str__(self) -> str:
        return self.name


def sections(
    study: Study,
    question: int,
    summary: Summary,
    most_rows: int,
    chosen: Mapping[str, str],
    *,
    named: bool,
) -> Context:
    """`chosen` may give the numbers of the annotators in the chart's `row` and `column`."""
    many = len(study.schemes) > MOST_FEATURED
    colours = repeat(_ONE_OF_MANY) if many else COLOURS
    keys = dict(zip(study.schemes, map(Key, study.labels, colours), strict=True))
    people = _people(study, summary, most_rows, chosen.values(), named=named)
    venues = summary.by_venue(most_rows)
    found = study.groups.filter(key__in=list(venues))
    strengths = summary.bradley_terry or []
    of_leader = many or bool(summary.withheld)  # the others have met too seldom to be worth a row
    noun = "scheme" if study.origin else "system"
    return {
        "study": study,
        "question": question + 1,
        "question_text": study.questions[question],
        "noun": noun,
        "summary": summary,
        "keys": list(keys.values()),
        "many": many,
        "featured": [keys[name] for name in summary.featured],
        "verdict": _verdict(study, question, summary, keys, noun),
        "shares": [(key, summary.pooled_share[name]) for name, key in keys.items()],
        "strengths": [
            (keys[one.scheme], one, score_span(one.interval), strength_whisker(one))
            for one in strengths
        ],
        # With few votes, the first are only those that happen to be unbeaten.
        "numbered": many and bool(strengths) and strengths[0].score is not None,
        "strength_notes": strength_notes(strengths, study.label_of),
        "matchups": [
            (keys[m.scheme], keys[m.rival], m, span(m.interval), whisker(m.share, m.interval))
            for m in (_closest_of_leader(summary, most_rows) if of_leader else summary.head_to_head)
        ],
        "of_leader": of_leader,
        "judges": [_judge(judge, keys) for judge in summary.judges],
        "people": people,
        "tallies": [(one, _share_row(summary, summary.annotators[one.number])) for one in people],
        "pooled": _share_row(summary, summary.total),
        "mean": ShareRow([(None, summary.mean_share[name]) for name in summary.featured], None),
        "agreement": _agreement(summary, people, keys, chosen) if len(people) > 1 else None,
        "biases": _biases(summary, study.noun),
        "category_count": distinct(summary.votes.category[summary.votes.category != NONE]),
        "venue_count": distinct(summary.votes.venue),
        "exclusions": _exclusions(study, most_rows),
        "categories": _group_rows(summary.by_category(most_rows), {}),
        "venues": _group_rows(venues, {venue.key: str(venue) for venue in found}),
    }


def _share_row(summary: Summary, tally: Tally) -> ShareRow:
    cells = [(tally.votes[name], tally.share[name]) for name in summary.featured]
    return ShareRow(cells, tally.undecided)


def _closest_of_leader(summary: Summary, most: int) -> list[Matchup]:
    leader = summary.verdict.leader
    own = (one for one in summary.head_to_head if leader in (one.scheme, one.rival))
    return sorted(own, key=lambda one: one.share if one.scheme == leader else 1 - one.share)[:most]


def _judge(judge: JudgeSummary, keys: dict[str, Key]) -> Context:
    top = (one for one in judge.ranking if min(one.by_people, one.by_judge) <= _TOP_PLACES)
    rows = (
        ("Where both decided", judge.decided),
        ("With undecided as an answer", judge.with_undecided),
    )
    return {
        "name": judge.judge,
        "pairs": judge.pairs,
        "findings": judge.findings(lambda name: keys[name].label),
        "matches": [
            (name, [m and (m.share, span(m.interval)) for m in (two.with_people, two.among_people)])
            for name, two in rows
        ],
        "places": [(keys[one.scheme], one) for one in top][: 2 * _TOP_PLACES],
        "ranked": len(judge.ranking),
    }


def _out_of_pairs(study: Study, verdict: Verdict) -> bool:
    """Whether every pair of the match-up that keeps the verdict open has been served."""
    if not (study.is_adaptive and verdict.leader and verdict.rival) or verdict.settled:
        return False
    a, b = sorted(map(study.schemes.index, (verdict.leader, verdict.rival)))
    return not study.pairs.filter(scheme_a=a, scheme_b=b, taken=0).exists()


def _verdict(
    study: Study, question: int, summary: Summary, keys: dict[str, Key], noun: str
) -> Context:
    verdict, limit = summary.verdict, ""
    if study.status == Study.Status.STOPPED and not question and not verdict.settled:
        limit = "The study stopped on a verdict, but the votes that count have changed since."
    elif study.status == Study.Status.CLOSED and verdict.pairs and not verdict.settled:
        limit = "Voting is over, so more votes would take a new study."
    elif _out_of_pairs(study, verdict):
        limit = "Those two have no fresh pair left, and more votes on the same pairs help less."
    claims = (
        ("These annotators" if verdict.annotators > 1 else "This annotator", THESE),
        ("People like them", PEOPLE),
    )
    return {
        "words": words_for(verdict, summary.design, summary.votes, study.label_of, noun),
        "limit": limit,
        "leader": keys.get(verdict.leader or ""),
        "rival": keys.get(verdict.rival or "") if len(keys) == 2 else None,
        "claims": [
            (name, about == verdict.about, span(c.interval), whisker(c.share, c.interval))
            for name, about in claims
            if (c := getattr(verdict, about))
        ],
    }


def _people(
    study: Study, summary: Summary, most: int, also: Iterable[str], *, named: bool
) -> list[Person]:
    everyone = summary.votes.annotators
    asked = (everyone.index(number) for number in also if number in summary.annotators)
    places = {*busiest(summary.votes.annotator, most).tolist(), *asked}
    numbers = {place: everyone[place] for place in sorted(places)}
    listed = study.annotators.filter(number__in=numbers.values()) if named else []
    names = {str(annotator.number): str(annotator) for annotator in listed}
    return [Person(place, n, names.get(n, f"Annotator {n}")) for place, n in numbers.items()]


def _agreement(
    summary: Summary, people: list[Person], keys: dict[str, Key], chosen: Mapping[str, str]
) -> Context:
    matrix = summary.between(np.array([person.place for person in people]))
    index = {person.number: place for place, person in enumerate(people)}
    in_map = set(busiest(summary.votes.annotator, _MOST_IN_HEAT_MAP).tolist())
    shown = [person for person in people if person.place in in_map]

    def b_between(one: Person, other: Person) -> float | None:
        return defined(matrix[index[one.number], index[other.number]])

    def cell(one: Person, other: Person) -> tuple[Person, float | None, int]:
        b = b_between(one, other)
        return other, b, min(int((b or 0) * _SHADES), _SHADES - 1)

    row, column = (
        people[index[chosen[name]]] if chosen.get(name) in index else default
        for name, default in zip(("row", "column"), shown, strict=False)
    )
    table = agreement_table(summary.votes, row.place, column.place)
    common = summary.agreement.common
    compared = most_compared(len(keys))
    return {
        "levels": agreement_levels_table(summary).rows,
        "thin": common and common < _FEW_IN_COMMON,
        "compared": compared if len(summary.annotators) > compared else None,
        "overlap": bool(common),
        "heat_map": [(one, [cell(one, other) for other in shown]) for one in shown],
        "row": row,
        "column": column,
        "b": b_between(row, column),
        "common": int(table.sum()),
        "agreed": int(table.trace()),
        "agreed_on": list(zip(keys.values(), table.diagonal().tolist(), strict=True)),
        "boxes": list(zip(keys.values(), agreement_boxes(table), strict=True))
        if table.any() and len(keys) <= MOST_FEATURED
        else [],
    }


def _exclusions(study: Study, most: int) -> Context:
    actions = StudyEvent.Action.EXCLUDED, StudyEvent.Action.REINSTATED
    events = study.events.filter(action__in=actions).select_related("annotator").order_by("-pk")
    latest = list(events[: most + 1])
    return {"events": latest[:most], "more": len(latest) > most}


def _biases(summary: Summary, noun: str) -> list[tuple[str, Any]]:
    found = [rate for rate in (summary.side_bias, summary.length_bias) if rate]
    whiskers = (whisker(rate.share, rate.interval) for rate in found)
    findings = bias_findings(summary.side_bias, summary.length_bias, noun)
    return list(zip(findings, whiskers, strict=True))


def _group_rows(groups: dict[str, Group], names: dict[str, str]) -> list[Context]:
    rows = []
    for label, group in groups.items():
        cells = list(zip(group.share.values(), group.share_interval.values(), strict=True))
        rows.append(
            {
                "name": names.get(label) or label,
                "votes": sum(group.votes.values()),
                "cells": [(share, span(interval)) for share, interval in cells],
                "whisker": whisker(*cells[0]),
            }
        )
    return sorted(rows, key=lambda row: (-row["votes"], row["name"]))

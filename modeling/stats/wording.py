"""Results in plain words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import ceil

from modeling.common.phrasing import NO_FIGURE, counted, listed, percent, plural
from modeling.common.settings import ALPHA
from modeling.stats.bradley_terry import Strength
from modeling.stats.breakdowns import Rate
from modeling.stats.intervals import Interval
from modeling.stats.verdict import PEOPLE, THESE, Claim, Verdict
from modeling.stats.votes import Design, Votes, distinct

_QUESTIONS = {
    "extreme": "These are the pairs on which the schemes disagree most. They do not show how a "
    "scheme does on a typical pair.",
    "random": "The pairs are a random sample of those on which the schemes disagree, so this is "
    "the result on a typical disagreement.",
}
_MOST_NAMED = 3
ENDLESS_SCORE = 1000
WITHHELD = (
    "Adaptive sampling sets the leader against each rival, and the others seldom against each "
    "other. Shares of all votes, their breakdowns and the lean to longer texts would mostly show "
    "that choice, so they are withheld. Use the ranking and the head-to-head shares, whose "
    "intervals are wider to allow for it. Agreement is on the match-ups that were served."
)


@dataclass(frozen=True)
class Words:
    headline: str
    findings: list[str]  # by how much, how sure, and how many more votes
    caveats: list[str]  # what the verdict is about, and when it holds


def span(interval: Interval | None) -> str:
    return " to ".join(map(percent, interval)) if interval else NO_FIGURE


def score_span(interval: Interval | None) -> str:
    """A scheme with a handful of votes has a bound of many digits, which say nothing."""
    if not interval:
        return ""
    low, high = interval
    return f"{low:.2f} or more" if high > ENDLESS_SCORE else f"{low:.2f} to {high:.2f}"


def words_for(
    verdict: Verdict,
    design: Design,
    votes: Votes,
    label: Callable[[str], str] = str,
    noun: str = "scheme",
) -> Words:
    """`votes` are those that count. The words are the same whether or not voting goes on."""
    schemes = len(votes.schemes)
    choice = design.pair_choice or design.sampling
    question = [_QUESTIONS[choice]] if choice in _QUESTIONS else []
    if not verdict.pairs:
        return Words("No verdict yet", [_nothing_counted(votes)], question)
    leader = label(verdict.leader) if verdict.leader else ""
    rival = label(verdict.rival) if verdict.rival else f"the other {noun}"
    if not leader:
        headline = f"The {noun}s are level"
    elif schemes > 2 and verdict.share is not None and verdict.share <= 0.5:
        headline = f"No {noun} is ahead of all the others"
    elif verdict.settled:
        headline = f"{leader} beats {f'every other {noun}' if schemes > 2 else rival}"
    else:
        headline = f"{leader} leads, but not clearly"
    if verdict.about == THESE:
        headline += f", {_among(verdict, THESE)}"
    if verdict.share is None:
        findings = [
            f"{leader} does best so far, but no counted vote has decided between it and {rival}."
        ]
    else:
        findings = [
            *_claims(verdict, schemes, leader, label),
            *([] if verdict.settled else _what_it_takes(verdict, design, votes)),
        ]
    return Words(headline, findings, [*question, *_caveats(verdict, design)])


def _nothing_counted(votes: Votes) -> str:
    if len(votes.decided.pair):
        return "No decided vote says which two schemes were on offer, as 'left' and 'right'."
    return "No vote has been decided."


def _among(verdict: Verdict, about: str) -> str:
    if about == PEOPLE:
        return "among people like them"
    return "among these annotators" if verdict.annotators > 1 else "for this one annotator"


def _claims(
    verdict: Verdict, schemes: int, leader: str, label: Callable[[str], str]
) -> Iterator[str]:
    if schemes > 2 and (verdict.share or 0) <= 0.5:
        leader = f"{leader} does best overall, but"
    against = f" against {label(verdict.rival or '')}, its least sure match-up" * (schemes > 2)
    where = " on the average pair" if verdict.sequential else ""
    yield f"{leader or 'Each'} wins {percent(verdict.share)} of the decided votes{where}{against}."

    def bounds(claim: Claim) -> str:
        other = f" against {label(claim.rival or '')}" if claim.rival != verdict.rival else ""
        meaning = "so more than half" if claim.settled else "which does not settle it"
        return f"{span(claim.interval)}{other}, {meaning}"

    confidence = f"With {100 - 200 * ALPHA / max(schemes, 2):.3g}% confidence"
    if these := verdict.these_annotators:
        yield f"{confidence}, its true share {_among(verdict, THESE)} is {bounds(these)}."
    if people := verdict.people_like_them:
        yield f"Among people like them it is {bounds(people)}."
    elif verdict.annotators > 1:
        yield "The votes are mostly one person's, so they say nothing of what others would choose."
    else:
        yield "One person's votes say nothing of what others would choose."


def _what_it_takes(verdict: Verdict, design: Design, votes: Votes) -> Iterator[str]:
    pairs_left = not design.study_pairs or distinct(votes.pair) < design.study_pairs
    short = 0 if design.adaptive else (design.planned_votes or 0) - len(votes.pair)
    needs_people = verdict.annotators_differ and verdict.about == PEOPLE
    if verdict.more_votes is None:
        yield "There is no telling yet how many more votes would settle it."
    elif pairs_left or needs_people or short <= 0:
        source = "from new annotators" if needs_people else "on new pairs"
        more = counted(verdict.more_votes, "more vote")
        yield f"If the lead holds, about {more} {source} would settle it."
    if needs_people:
        yield "The annotators differ so much that more people would help more than more pairs."
    if short > 0:
        yield _rest_of_plan(design, votes)
    elif not (pairs_left or needs_people):
        yield "This study has no unused pairs, and more votes on the same pairs help less."


def _rest_of_plan(design: Design, votes: Votes) -> str:
    planned = design.planned_votes or 0
    missing = ceil(planned / (design.study_pairs or planned)) - distinct(votes.annotator)
    people = f", and the rest take at least {counted(missing, 'more annotator')}" * (missing > 0)
    return f"The study has {len(votes.pair):,} of its {planned:,} planned votes{people}."


def _caveats(verdict: Verdict, design: Design) -> Iterator[str]:
    if not design.watched:
        yield "This holds if the number of votes was not chosen by watching the results."
    elif verdict.sequential and not design.any_moment:
        yield (
            "The study is short of its plan, so this is the stricter verdict that holds at any "
            "moment, however often you look and whenever you close."
        )
    else:
        yield "This holds however often you look, and whenever you close the study."
    if verdict.rests_on_exclusions:
        yield (
            "With the excluded votes, the lead would be less clear. So the bounds allow for the "
            "choice of whom to exclude, and are wider."
        )


def strength_notes(strengths: list[Strength], label: Callable[[str], str] = str) -> list[str]:
    """Why scores are missing, or cannot be compared."""
    unscored: dict[str, list[str]] = {}
    for one in strengths:
        if one.score is not None:
            continue
        if one.wins and one.losses:
            why = "won or lost every vote against each rival"
        elif one.wins or one.losses:
            why = "never lost" if one.wins else "never won"
        else:
            why = "had no votes"
        unscored.setdefault(why, []).append(label(one.scheme))
    notes = [
        f"{listed(names, _MOST_NAMED)} {why}, so {'they have' if names[1:] else 'it has'} no "
        "finite score."
        for why, names in unscored.items()
    ]
    if len({one.group for one in strengths}) > 1:
        notes.append(
            "Scores of different groups cannot be compared: the groups never met, or one of them "
            "won every vote."
        )
    return notes


def bias_findings(side: Rate | None, length: Rate | None, noun: str = "text") -> list[str]:
    leanings = (
        (side, f"the first {noun}", f"the second {noun}", "either side"),
        (length, f"the longer {noun}", f"the shorter {noun}", f"long or short {plural(noun)}"),
    )
    return [_leaning(rate, *names) for rate, *names in leanings if rate]


def _leaning(rate: Rate, marked: str, other: str, neither: str) -> str:
    finding = f"No clear lean to {neither}"
    if rate.clear:
        finding = f"Votes lean to {marked if rate.share > 0.5 else other}"
    won = f"{percent(rate.share)} of {counted(rate.votes, 'decided vote')}"
    return f"{finding}. {marked.capitalize()} won {won} ({span(rate.interval)})."

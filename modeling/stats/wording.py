"""Results in plain words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from modeling.phrasing import counted, percent
from modeling.stats.bradley_terry import Strength
from modeling.stats.breakdowns import Rate
from modeling.stats.intervals import ALPHA, Interval
from modeling.stats.verdict import FEW_ANNOTATORS, Verdict
from modeling.stats.votes import Design

_QUESTIONS = {
    "extreme": "These are the pairs on which the schemes disagree most. They do not show how a "
    "scheme does on a typical pair.",
    "random": "The pairs are a random sample of those on which the schemes disagree, so this is "
    "the result on a typical disagreement.",
}


@dataclass(frozen=True)
class Words:
    headline: str
    findings: list[str]  # by how much, how sure, and how many more votes
    caveats: list[str]  # what the verdict is about, and when it holds


def span(interval: Interval | None) -> str:
    return " to ".join(map(percent, interval)) if interval else "undefined"


def words_for(
    verdict: Verdict,
    design: Design,
    schemes: int,
    label: Callable[[str], str] = str,
    *,
    running: bool = False,
) -> Words:
    """While a study without early stopping is `running`, no lead is called final."""
    question = [_QUESTIONS[design.sampling]] if design.sampling else []
    if not verdict.pairs:
        return Words("No verdict yet", [_nothing_counted(design, schemes)], question)
    leader = label(verdict.leader) if verdict.leader else ""
    rival = label(verdict.rival) if verdict.rival else "the other scheme"
    final = verdict.settled and (verdict.sequential or not running)
    if not leader:
        headline = "The schemes are level"
    elif schemes > 2 and verdict.share is not None and verdict.share <= 0.5:
        headline = "No scheme is ahead of all the others"
    elif final:
        headline = f"{leader} beats {'every other scheme' if schemes > 2 else rival}"
    elif verdict.settled:
        headline = f"{leader} is clearly ahead so far"
    else:
        headline = f"{leader} leads, but not clearly"
    if verdict.annotators < FEW_ANNOTATORS:
        several = verdict.annotators > 1
        headline += ", among these annotators" if several else ", for this one annotator"
    return Words(
        headline,
        list(_findings(verdict, schemes, leader, rival)),
        [*question, *_caveats(verdict, running)],
    )


def _nothing_counted(design: Design, schemes: int) -> str:
    if design.stop_early:
        return (
            f"A pair counts once it has {counted(design.complete_at, 'vote')} and one of them is "
            "decided. None does yet."
        )
    if schemes > 2:
        return "No decided vote says which two schemes were on offer, as 'left' and 'right'."
    return "No vote has been decided."


def _findings(verdict: Verdict, schemes: int, leader: str, rival: str) -> Iterator[str]:
    if verdict.share is None:
        yield f"{leader} does best so far, but no counted vote has decided between it and {rival}."
        return
    if schemes > 2 and verdict.share <= 0.5:
        leader = f"{leader} does best overall, but"
    against = f" against its closest rival, {rival}" if schemes > 2 else ""
    where = " on the average completed pair" if verdict.sequential else ""
    yield (
        f"{leader or 'Each'} wins {percent(verdict.share)} of the decided votes{where}{against}. "
        f"With {100 - 200 * ALPHA / max(schemes, 2):.3g}% confidence, its true share is "
        f"{span(verdict.interval)}{', so more than half' if verdict.settled else ''}."
    )
    if verdict.settled:
        return
    if verdict.more_votes is None:
        yield "There is no telling yet how many more votes would settle it."
    else:
        source = "from new annotators" if verdict.annotators_differ else "on new pairs"
        more = counted(verdict.more_votes, "more vote")
        yield f"If the lead holds, about {more} {source} would settle it."
    if verdict.annotators_differ:
        yield "The annotators differ so much that more people would help more than more pairs."


def _caveats(verdict: Verdict, running: bool) -> Iterator[str]:
    if verdict.annotators < FEW_ANNOTATORS:
        yield (
            f"With only {counted(verdict.annotators, 'annotator')}, other people may well choose "
            "differently."
        )
    if verdict.sequential:
        yield (
            f"It rests on {counted(verdict.pairs, 'completed pair')}, and stays valid however "
            "often you look."
        )
    elif running:
        yield (
            "Voting is not over. This interval is made for one look, at the planned end. Closing "
            "the study because it looks good makes a false verdict far more likely than 5%."
        )
    else:
        yield "This holds if the number of votes was not chosen by watching the results."


def strength_notes(strengths: list[Strength], label: Callable[[str], str] = str) -> list[str]:
    """Why scores are missing, or cannot be compared."""
    notes = []
    for one in strengths:
        if one.score is not None:
            continue
        if one.wins and one.losses:
            why = "won or lost every vote against each rival"
        elif one.wins or one.losses:
            why = "never lost" if one.wins else "never won"
        else:
            why = "has no votes"
        notes.append(f"{label(one.scheme)} {why}, so it has no finite score.")
    if len({one.group for one in strengths}) > 1:
        notes.append(
            "Scores of different groups cannot be compared: the groups never met, or one of them "
            "won every vote."
        )
    return notes


def bias_findings(side: Rate | None, length: Rate | None) -> list[str]:
    leanings = (
        (side, "the first review", "the second review", "either side"),
        (length, "the longer review", "the shorter review", "long or short reviews"),
    )
    return [_leaning(rate, *names) for rate, *names in leanings if rate]


def _leaning(rate: Rate, marked: str, other: str, neither: str) -> str:
    finding = f"No clear lean to {neither}"
    if rate.clear:
        finding = f"Votes lean to {marked if rate.share > 0.5 else other}"
    won = f"{percent(rate.share)} of {counted(rate.votes, 'decided vote')}"
    return f"{finding}. {marked.capitalize()} won {won} ({span(rate.interval)})."

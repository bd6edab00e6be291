"""A file to a list of votes."""

from dataclasses import dataclass

from modeling.errors import InputError
from modeling.reading.table import read_table
from modeling.stats.votes import UNDECIDED, Vote

_FLAGS = dict.fromkeys(["", "0", "false", "no"], False) | dict.fromkeys(["1", "true", "yes"], True)


@dataclass(frozen=True)
class VoteFile:
    votes: list[Vote]
    schemes: list[str]  # also those that were on offer and got no vote
    excluded: int
    simulated: bool


def read_votes(content: bytes) -> VoteFile:
    optional = ["left", "right", "excluded", "simulated"]
    table = read_table(content, required=Vote._fields, optional=optional)
    rows = zip(table.lines, *map(table.labels, [*Vote._fields, *optional]), strict=True)
    votes: dict[tuple[str, str], Vote] = {}
    schemes: dict[str, None] = {}
    kinds: set[bool] = set()
    excluded_count = 0
    for line, annotator, pair, choice, left, right, excluded, simulated in rows:
        if _flag(excluded, "excluded", line):
            excluded_count += 1
            continue
        vote = Vote(annotator, pair, UNDECIDED if choice.lower() == UNDECIDED else choice)
        _check_vote(vote, left, right, line)
        if votes.setdefault((annotator, pair), vote) != vote:
            raise InputError(
                f"Line {line}: annotator '{annotator}' already voted otherwise on pair '{pair}'."
            )
        schemes.update(dict.fromkeys([vote.choice, left, right]))
        kinds.add(_flag(simulated, "simulated", line))

    if len(kinds) > 1:
        raise InputError("The file mixes simulated and real votes. Split it by 'simulated'.")
    names = sorted(schemes.keys() - {"", UNDECIDED})
    return VoteFile(list(votes.values()), names, excluded_count, simulated=True in kinds)


def _flag(cell: str, column: str, line: int) -> bool:
    if cell.lower() not in _FLAGS:
        raise InputError(f"Line {line}: '{column}' must be true or false, not '{cell}'.")
    return _FLAGS[cell.lower()]


def _check_vote(vote: Vote, left: str, right: str, line: int) -> None:
    if not all(vote):
        raise InputError(f"Line {line} has no {Vote._fields[vote.index('')]}.")
    if left and right and vote.choice not in (left, right, UNDECIDED):
        raise InputError(
            f"Line {line}: the choice '{vote.choice}' is not '{left}', '{right}' or '{UNDECIDED}'."
        )

"""Which of a dataset's venues each venue of a file is. Where that is in doubt, it is asked."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from modeling.common.errors import InputError
from modeling.files.shapes import folded
from modeling.files.venues import NO_VENUE, ONLY_VENUE

AS_NEW, AS_SUGGESTED = OTHER_VENUES = "new", "suggested"

_COUNTER = re.compile(r"\D{0,6}\d{1,4}")  # an id that two sources could both have given out
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
# Shares of the smaller venue's reviews that both must have.
_SETTLES_A_DOUBT, _RAISES_A_DOUBT, _LEAST_TO_RAISE = 0.2, 0.8, 3


class Identity(NamedTuple):
    """One way in which a file has described a venue."""

    key: str
    name: str  # blank where there is none
    address: str
    has_id: bool  # false where the key is made of the name and address


@dataclass(frozen=True)
class Answers:
    """What the user has said about a file's venues."""

    venues: Mapping[str, str] = field(default_factory=dict)  # its id → the dataset's, or "" for new
    others: str = ""  # for every other doubt: one of OTHER_VENUES, or "" to ask


NO_ANSWERS = Answers()


class Overlap(NamedTuple):
    texts: int  # that both venues have
    telling: int  # those that cannot be alike by chance
    smaller: int  # the number of reviews of the smaller venue


class Doubt(NamedTuple):
    reason: str
    candidates: list[int]  # the likeliest first


def place_key(address: str) -> tuple[str, ...]:
    return tuple(_TOKEN.findall(folded(address)))


def _abbreviates(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    letters = iter(long)
    return short == long or (
        not short.isdecimal() and short[0] == long[0] and all(one in letters for one in short)
    )


def may_be_one_place(one: str, other: str) -> bool:
    """Such as "1 Elm Rd" and "1 Elm Road, Ayr", or any address and none."""
    return all(map(_abbreviates, place_key(one), place_key(other)))


def _name(identity: Identity) -> str:
    return folded(identity.name or identity.key)


def _filled(one: Identity, now: Identity) -> Identity:
    return one._replace(name=one.name or now.name, address=one.address or now.address)


def _id_was_reused(one: Identity, other: Identity) -> bool:
    """Whether two descriptions with one id may be of two venues."""
    renamed = bool(one.name and other.name) and _name(one) != _name(other)
    moved = not may_be_one_place(one.address, other.address)
    return (renamed or moved) and bool(_COUNTER.fullmatch(one.key))


class VenueMatcher:
    """The file's venues are places in `incoming`, and the dataset's are primary keys.

    `known` has each stored venue as it is now, and `aliases` what else it has been called.
    With `same_ids`, the file's ids come from the source of the dataset's.
    """

    def __init__(
        self,
        incoming: Sequence[Identity],
        known: Mapping[int, Identity],
        aliases: Iterable[tuple[int, Identity]],
        *,
        same_ids: bool,
    ) -> None:
        self._incoming, self._known, self._same_ids = incoming, known, same_ids
        self._identities = [*known.items(), *aliases]
        self._with_id = {pk for pk, identity in self._identities if identity.has_id}
        self.matches: dict[int, int | None] = {}  # None for a venue that the user says is new
        self.doubts: dict[int, Doubt] = {}
        self.mixed: int | None = None  # a venue with no name that holds several of the file's

    def match(
        self, answers: Answers, overlaps: Callable[[], Mapping[tuple[int, int], Overlap]]
    ) -> None:
        self._take_answers(answers.venues)
        self._match_ids()
        if len(self.matches) == len(self._incoming):
            return
        self._match_names()
        if self.doubts or self._could_be_renamed():
            self._weigh(overlaps())
        for place, doubt in self.doubts.items() if answers.others else ():
            self.matches[place] = doubt.candidates[0] if answers.others == AS_SUGGESTED else None
        self.doubts = {
            place: one for place, one in self.doubts.items() if place not in self.matches
        }

    def _could_be_renamed(self) -> bool:
        """Whether a venue with no match could be a stored one that has none either."""
        ours, theirs = self._unmatched(), self._known.keys() - self.matches.values()
        by_id = self._same_ids and theirs <= self._with_id and all(one.has_id for _, one in ours)
        return bool(ours and theirs) and not by_id

    def _unmatched(self) -> list[tuple[int, Identity]]:
        return [one for one in enumerate(self._incoming) if one[0] not in self.matches]

    def _take_answers(self, answers: Mapping[str, str]) -> None:
        if not answers:
            return
        places = {identity.key: place for place, identity in enumerate(self._incoming)}
        pks = {identity.key: pk for pk, identity in self._known.items()}
        for key, stored in answers.items():
            if stored and stored not in pks:
                raise InputError(f"The dataset has no venue '{stored}'.")
            if key in places:
                self.matches[places[key]] = pks[stored] if stored else None

    def _match_ids(self) -> None:
        by_key = defaultdict(list)
        for pk, identity in self._identities:
            by_key[identity.key].append((pk, identity))
        confirmed = False
        for place, venue in self._unmatched():
            if venue.key == ONLY_VENUE and len(self._known) == 1:
                self.matches[place] = next(iter(self._known))
            elif (venue.has_id or venue.key == NO_VENUE) and (found := by_key.get(venue.key)):
                # One that lacks a name or address says less than what the venue has by now.
                here = [
                    (pk, one)
                    for pk, one in found
                    if not _id_was_reused(_filled(one, self._known[pk]), venue)
                ]
                alike = [pk for pk, one in here if one.name == venue.name]
                alike = alike or [pk for pk, one in here if _name(one) == _name(venue)]
                confirmed |= bool(alike)
                if here:
                    self.matches[place] = alike[0] if alike else here[0][0]
                else:
                    reason = "has the id of a venue with another name or address"
                    self.doubts[place] = Doubt(reason, [pk for pk, _ in found])
        # Small ids may be counted out afresh in each file, so one that has moved discredits all.
        self._same_ids = (self._same_ids or confirmed) and not self.doubts

    def _ids_differ(self, venue: Identity, pk: int) -> bool:
        return venue.has_id and pk in self._with_id

    def _match_names(self) -> None:
        by_name, by_place = defaultdict(list), defaultdict(list)
        for pk, identity in self._identities:
            by_name[_name(identity)].append(pk)
            if identity.address or not self._known[pk].address:
                by_place[_name(identity), place_key(identity.address)].append(pk)

        def possible(venue: Identity, pks: list[int]) -> list[int]:
            apart = self._same_ids or not venue.address
            return [pk for pk in dict.fromkeys(pks) if not (apart and self._ids_differ(venue, pk))]

        for place, (reason, holders) in self.doubts.items():
            venue = self._incoming[place]
            namesakes = (
                pk
                for pk in by_name[_name(venue)]
                if may_be_one_place(venue.address, self._known[pk].address)
            )
            self.doubts[place] = Doubt(reason, list(dict.fromkeys([*namesakes, *holders])))

        named = [one for one in self._unmatched() if one[0] not in self.doubts]
        exact = {
            place: found[0]
            for place, venue in named
            if len(found := possible(venue, by_place[_name(venue), place_key(venue.address)])) == 1
            # Without an address, a name alone does not tell which of its branches is meant.
            if venue.address or venue.key == self._known[found[0]].key
        }
        with_ids = Counter(pk for place, pk in exact.items() if self._incoming[place].has_id)
        self.matches |= {place: pk for place, pk in exact.items() if with_ids[pk] < 2}

        taken = set(self.matches.values())
        candidates = {
            place: [
                pk
                for pk in dict.fromkeys(by_name[_name(venue)])
                if pk not in taken and not (self._same_ids and self._ids_differ(venue, pk))
                if may_be_one_place(venue.address, self._known[pk].address)
            ]
            for place, venue in named
            if place not in self.matches
        }
        wanted = Counter(pk for found in candidates.values() for pk in found)
        for place, found in candidates.items():
            if found and (reason := self._why_in_doubt(self._incoming[place], found, wanted)):
                self.doubts[place] = Doubt(reason, found)
            elif found:
                self.matches[place] = found[0]

    def _why_in_doubt(self, venue: Identity, found: list[int], wanted: Counter[int]) -> str:
        if len(found) > 1:
            return "has the name of several venues"
        if wanted[found[0]] > 1:
            return "is one of several branches that could be the same venue"
        if venue.address and self._known[found[0]].address:
            return "has the name of a venue with a similar address"
        return "has the name of a venue with another id" * self._ids_differ(venue, found[0])

    def _weigh(self, overlaps: Mapping[tuple[int, int], Overlap]) -> None:
        """Reviews that both have settle a doubt, or raise one where the names did not."""
        taken = set(self.matches.values())
        overlaps = {
            (place, pk): overlap
            for (place, pk), overlap in overlaps.items()
            if place not in self.matches and pk not in taken
        }
        self._doubt_unnamed(overlaps, taken)
        proven = [
            (place, pk)
            for (place, pk), overlap in overlaps.items()
            if place in self.doubts and pk in self.doubts[place].candidates
            if overlap.telling >= _SETTLES_A_DOUBT * overlap.smaller
        ]
        places, pks = Counter(place for place, _ in proven), Counter(pk for _, pk in proven)
        self.matches |= {place: pk for place, pk in proven if places[place] == pks[pk] == 1}

        taken = set(self.matches.values())
        self.doubts = {
            place: Doubt(reason, sorted(left, key=lambda pk: (place, pk) not in overlaps))
            for place, (reason, candidates) in self.doubts.items()
            if (left := [pk for pk in candidates if pk not in taken])
        }
        for (place, pk), overlap in overlaps.items():
            settled = self._same_ids and self._ids_differ(self._incoming[place], pk)
            least = max(_LEAST_TO_RAISE, _RAISES_A_DOUBT * overlap.smaller)
            if overlap.telling >= least and not settled and pk not in taken and pk != self.mixed:
                self.doubts.setdefault(place, Doubt("has the reviews of another venue", [pk]))

    def _doubt_unnamed(
        self, overlaps: Mapping[tuple[int, int], Overlap], taken: set[int | None]
    ) -> None:
        """A venue that no file has named could be any of this file's, or several."""
        unnamed = (pk for pk, one in self._known.items() if one.key == ONLY_VENUE and not one.name)
        if (pk := next(unnamed, None)) is None or pk in taken:
            return
        shared = {place: overlap for (place, stored), overlap in overlaps.items() if stored == pk}
        mostly = [one.texts for one in shared.values() if 2 * one.texts > one.smaller]
        if len(mostly) > 1 and sum(mostly) >= _LEAST_TO_RAISE:
            self.mixed = pk
            return
        for place, _ in self._unmatched():
            if place in shared or len(self._incoming) == len(self._known) == 1:
                reason = "may be the venue that the dataset has no name for"
                self.doubts.setdefault(place, Doubt(reason, [pk]))

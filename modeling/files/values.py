"""Cells as exports write them, to the text, stars, ids and categories that they mean."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from modeling.files.shapes import RESOURCE, folded
from modeling.words import ENGLISH_STOP_WORDS

_TRANSLATED = re.compile(
    r"\((?:Translated by Google|Von Google übersetzt|Traduit par Google|Tradotto da Google"
    r"|Traducido por Google|Traducción de Google|Tradução do Google|Vertaald door Google"
    r"|Diterjemahkan oleh Google)\)"
)
_ORIGINAL = re.compile(r"\((?:Original|Originale|Avis d.origine|Texto original|Origineel|Asli)\)")
_STAR_WORDS = dict(zip(["one", "two", "three", "four", "five"], "12345", strict=True))
_STARS = re.compile(
    r"(?:rated|rating:?)? ?(\d{1,3}(?:[.,]\d+)?(?:e\+00?)?)"
    r"(?: ?(?:/|of|out of|von|sur|de|su) ?\d+(?:[.,]0)?)?(?: ?[^\W\d]+| ?[★⭐*])*[.,]?"
)
_BUBBLES = re.compile(r".*bubble_([1-5])([05])")
# What a spreadsheet leaves of a long number, or of an id that starts with a minus sign.
DAMAGED_ID = re.compile(r"\d(?:[.,]\d+)?E\+[1-9]\d|#NAME\?")
_NOBODY = re.compile(r"anonymous|a google user|google user|a tripadvisor member|n/a", re.IGNORECASE)
_VAGUE_TAGS = {"restaurants", "food", "point_of_interest", "establishment", "shopping", "nightlife"}


def trimmed(cells: list[str]) -> list[str]:
    """The same list where nothing changes, as a copy of every column would take much memory."""
    return cells if (new := list(map(str.strip, cells))) == cells else new


def converted(cells: list[str], convert: Callable[[str], str]) -> list[str]:
    """Converts each distinct cell once."""
    found = {cell: convert(cell) for cell in set(cells)}
    if all(cell == new for cell, new in found.items()):
        return cells
    return list(map(found.__getitem__, cells))


def review_words(text: str) -> str:
    """Of a review and Google's translation of it, the one that is more like English."""
    if "Google" not in text or not (marker := _TRANSLATED.search(text)):
        return text
    translation, *after = _ORIGINAL.split(text[marker.end() :], maxsplit=1)
    versions = [one.strip() for one in (translation, *after, text[: marker.start()])]
    return max(filter(None, versions), key=_english_words, default="")


def _english_words(text: str) -> int:
    return sum(len(word) > 2 and word in ENGLISH_STOP_WORDS for word in text.lower().split())


def stars_of(cell: str) -> str:
    """A plain number, or "" where the cell names none."""
    cell = " ".join(unicodedata.normalize("NFKC", cell).lower().replace("\ufe0f", "").split())
    if cell and not cell.strip("★⭐*☆ "):
        return str(sum(map(cell.count, "★⭐*")))
    if found := _BUBBLES.fullmatch(cell):
        cell = f"{found[1]}.{found[2]}"
    if found := _STARS.fullmatch(cell):
        return f"{float(found[1].replace(',', '.')):g}"
    return _STAR_WORDS.get(re.split("[ _.-]", cell)[0], "")


def venue_in_resource(cell: str) -> str:
    return found[1] if (found := RESOURCE.fullmatch(cell)) else cell


def review_in_resource(cell: str) -> str:
    """Without the account, which changes when a location is handed over."""
    return cell[cell.find("locations/") :] if cell.startswith("accounts/") else cell


def spelled_alike(labels: list[str]) -> list[str]:
    """Names that differ only in case, spacing or the form of an accent get the commonest form."""
    commonest: dict[str, str] = {}
    for label, _ in sorted(Counter(labels).items(), key=lambda one: (-one[1], one[0])):
        commonest.setdefault(folded(label), label)
    return converted(labels, lambda label: commonest[folded(label)])


def somebody(name: str) -> str:
    return "" if _NOBODY.fullmatch(name) else name


def main_categories(cells: list[str]) -> list[str]:
    """From each list of tags, the specific one that most venues share."""
    tags = {
        cell: [tag for part in re.split("[,;|]", cell) if (tag := part.strip(" []'\""))]
        for cell in set(cells)
    }
    uses = Counter(tag for some in tags.values() for tag in some)

    def main(cell: str) -> str:
        return max(tags[cell], key=lambda t: (t.lower() not in _VAGUE_TAGS, uses[t]), default="")

    return converted(cells, main)

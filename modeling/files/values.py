"""Cells as exports write them, to the text, stars, ids and categories that they mean."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from html.entities import html5

from modeling.common.phrasing import ENGLISH_STOP_WORDS
from modeling.files.options import RATING_SCALES

_TRANSLATED = re.compile(
    r"\((?:Translated by Google|Von Google übersetzt|Traduit par Google|Tradotto da Google"
    r"|Traducido por Google|Traducción de Google|Tradução do Google|Vertaald door Google"
    r"|Diterjemahkan oleh Google)\)"
)
_ORIGINAL = re.compile(r"\((?:Original|Originale|Avis d.origine|Texto original|Origineel|Asli)\)")
_BREAK = re.compile(r'(?i)[\r\n]{0,2}</?br(?: \w+="[\w -]*")* {0,3}/?>(?:\r?\n)?')
_BREAK_START = re.compile("</?[bB][rR]")  # much quicker to look for
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][\da-fA-F]{1,6};|\w{2,32};)")
_STAR_WORDS = dict(zip(["one", "two", "three", "four", "five"], "12345", strict=True))
_STARS = re.compile(
    r"(?![-#])\D*?(\d{1,3}(?:[.,]\d+)?(?:e\+0?\d)?)(?:\D+(5|10|20|50|100)(?:[.,]0)?)?\D*"
)
_BUBBLES = re.compile(r".*bubble_([1-5])([05])")
# Google names a place accounts/1/locations/2 or places/2, and its reviews …/2/reviews/3.
RESOURCE = re.compile(r"(?:accounts/[^/\s]+/)?(?:locations|places)/([^/\s]+)(/reviews/\S+)?")
# What a spreadsheet leaves of a long number, or of an id that starts with a minus sign.
DAMAGED_ID = re.compile(r"\d(?:[.,]\d+)?E\+[1-9]\d|#NAME\?")
_NOBODY = re.compile(r"anonymous|a google user|google user|a tripadvisor member|n/a", re.IGNORECASE)
_VAGUE_TAGS = {"restaurants", "food", "point_of_interest", "establishment", "shopping", "nightlife"}


def converted(cells: Iterable[str], convert: Callable[[str], str]) -> list[str]:
    """Converts each distinct cell once, so a name on a thousand rows is also kept once."""
    return list(map(cache(convert), cells))


def review_words(text: str) -> str:
    return plain_text(one_version(text))


def one_version(text: str) -> str:
    """Of a review and Google's translation of it, the one that is more like English."""
    if "Google" not in text or not (marker := _TRANSLATED.search(text)):
        return text
    translation, *after = _ORIGINAL.split(text[marker.end() :], maxsplit=1)
    versions = [one.strip() for one in (translation, *after, text[: marker.start()])]
    return max(filter(None, versions), key=_english_words, default="")


def _english_words(text: str) -> int:
    return sum(len(word) > 2 and word in ENGLISH_STOP_WORDS for word in text.lower().split())


def plain_text(text: str) -> str:
    """Without the line breaks and entities of a scraped page. People do type <3 and <sigh>."""
    if _BREAK_START.search(text):
        text = _BREAK.sub("\n", text)
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])


def _rating(cell: str) -> tuple[str, int]:
    """A plain number or "", and the points that the cell says it is out of, or 0."""
    cell = " ".join(unicodedata.normalize("NFKC", cell[:80]).lower().replace("\ufe0f", "").split())
    if cell and not cell.strip("★⭐*☆ "):
        return str(sum(map(cell.count, "★⭐*"))), 0
    if found := _BUBBLES.fullmatch(cell):
        cell = f"{found[1]}.{found[2]}"
    if found := _STARS.fullmatch(cell.removeprefix("5つ星のうち")):
        return f"{float(found[1].replace(',', '.')):g}", int(found[2] or 100 * ("%" in cell))
    return _STAR_WORDS.get(re.split("[ _.-]", cell)[0], ""), 0


def stars_of(cell: str) -> str:
    return _rating(cell)[0]


def states_scale(cell: str) -> bool:
    """As "4 von 5" does, in any language. A share in percent could be of anything."""
    return "%" not in cell and _rating(cell)[1] in (5, 10)


def scale_of(cells: Iterable[str]) -> int:
    """The points that a column's cells say it is out of, or else the fewest that hold it."""
    stated: Counter[int] = Counter()
    numbers: Counter[float] = Counter()
    for cell, uses in Counter(cells).items():
        if (rating := _rating(cell))[0] and float(rating[0]) <= 100:
            stated[rating[1]] += uses
            numbers[float(rating[0])] += uses
    if scale := max(stated, key=stated.__getitem__, default=0):
        return scale
    for scale in RATING_SCALES[:-1]:
        # One mistyped rating must not change what all the others mean.
        past = sum(uses for number, uses in numbers.items() if number > scale)
        few = 0.02 if scale == 5 and any(5 < number <= 10 for number in numbers) else 0.2
        if past <= few * numbers.total() and (scale != 20 or any(n % 5 for n in numbers)):
            return scale if scale <= 10 or not past else 100
    return 100


def out_of_five(cell: str, scale: int) -> str:
    number, stated = _rating(cell)
    if not number or float(number) > (scale := stated or scale):
        return ""
    return number if scale == 5 else f"{max(1, round(float(number) * 5 / scale, 2)):g}"


def venue_in_resource(cell: str) -> str:
    return found[1] if (found := RESOURCE.fullmatch(cell)) else cell


def review_in_resource(cell: str) -> str:
    """Without the account, which changes when a location is handed over."""
    return cell[cell.find("locations/") :] if cell.startswith("accounts/") else cell


def somebody(name: str) -> str:
    return "" if _NOBODY.fullmatch(name) else name


def main_categories(cells: Iterable[str]) -> Callable[[str], str]:
    """From each list of tags, the specific one that most venues share."""
    tags = {
        cell: [tag for part in re.split("[,;|]", cell) if (tag := part.strip(" []'\""))]
        for cell in set(cells)
    }
    uses = Counter(tag for some in tags.values() for tag in some)

    def main(cell: str) -> str:
        return max(tags[cell], key=lambda t: (t.lower() not in _VAGUE_TAGS, uses[t]), default="")

    return cache(main)

"""A menu line without its clutter, and the words by which it is compared with a review."""

import unicodedata
from functools import lru_cache

import regex
from Stemmer import Stemmer

from modeling.text.words import WORD

Words = tuple[str, ...]

_AMOUNT = r"\d+(?:[.,]\d{1,2})?"
_PRICE = (
    rf"(?:\p{{Sc}}|\b(?:rs|usd|eur|gbp|inr|chf)\.?) ?\d[\d.,]*+\+?"
    rf"|(?<![\d.,]){_AMOUNT} ?(?:\p{{Sc}}(?! ?\d)|/-|,-|(?:usd|eur|gbp|inr|chf|kr)\b)"
    r"|(?<![\d.,])\d+[.,]\d\d(?![\d.,])|\bmarket price\b"
)
_UNIT = r"(?:pcs?|pieces?|oz|ounces?|lbs?|ml|cl|l|g|kg|inch(?:es)?|cm|k?cals?|ct)\b\.?"
_QUANTITY = rf"\b\d+(?:[./]\d+)?[ -]?(?:{_UNIT}|[\"”])(?: of\b)?|\bx ?\d+\b|\b\d+ ?x\b"
_SIZE = r"small|medium|large|regular|sm|med|lg|reg"
_PORTION = rf"{_SIZE}|half|full|whole|single|double|cup|bowl|glass|bottle|pint|pitcher|[sml]|xl"
_DIET = r"gf|gfo|df|nf|vg|vgn"
_NOTE = (
    rf"{_PORTION}|{_DIET}|v|ve|vegan|vegetarian|veg|gluten|dairy|free|contains|nuts?|n|halal|spicy|hot"
    r"|mild|new|popular|seasonal|raw|each|order|size|portion|serves|for|or|and|mp|\d+"
)
_CLUTTER = [
    regex.compile(pattern, regex.IGNORECASE)
    for pattern in (
        r"\.{3,}[ \d.]*$|[*†‡®™©•·…_\p{So}\ufe0f]+",
        _PRICE,
        r"^ *(?:#|no\.) ?[a-z]?\d+[a-z]?\b[.):]?",
        r"^[ (]*[a-z]{0,2}\d{1,3}[a-z]?(?:[.):](?!\d)| [-–—] )",
        r"^ *[a-z]\d{1,2} (?=\p{L})",
        _QUANTITY,
        rf"[(\[](?:[^\w()\[\]]|\b(?:{_NOTE})\b)*+[)\]]",
        r"^ *(?:pcs?|pieces|oz)\b\.?(?= +(?!of\b)\w)",
        rf"^ *(?:{_SIZE})\b\.?(?= +\w)",
        rf"(?:(?:[-–—,:/|] *(?:{_PORTION})| (?:{_SIZE}|{_DIET}|mp|v(?=[ ,/]+\w)))"
        r"\b\.?[ ,/]*){1,5}$",
        r" [-–—|] +\d+ *$",
        r"^[\s\-–—,:;/|.]+|[\s\-–—,:;/|]+$",
    )
]
_NUMBERED_OR_PRICED = regex.compile(rf"^#?\d+[.)] |{_PRICE}", regex.IGNORECASE)
_LONGEST_LINE = 500
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Only accents: in Indic scripts and in kana, a mark makes another word.
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_SILENT_E = ("che", "she", "xe", "sse", "ie", "oe")
_ELIDED = regex.compile(r"^(?:[ld]|[dn]?[ae]ll)'")  # "l'entrecôte"
_CYRILLIC = regex.compile(r"\p{Cyrillic}")
# A name is the same with or without these: "and", "with", "of" and articles, in each language.
_JOINERS = """
and n with w in on over of the a  y con de del el la los las en al  et avec au aux du des le les l d
und mit vom von der dem im  e di da della alla alle allo ai il  com do dos ao  met van het op
и с со в из по на  的 の と
"""
# How a dish is served: "falafel" is short for "falafel platter".
_SERVINGS = """
appetizer starter entree dish side order extra plate platter bowl basket slice piece filet fillet
breast lunch dinner special homemade house classic assiette plato piatto portion teller
"""
# Whoever has had one of these versions says so.
_VERSIONS = "kid child children half mini gluten free vegan vegetarian enfant infantil kinder"
_SHORT_FORMS = {
    **dict.fromkeys(("veg", "veggie", "veggies"), "vegetable"),
    **dict.fromkeys(("combo", "sampler"), "combination"),
    **dict.fromkeys(("barbecue", "barbeque"), "bbq"),
    **dict.fromkeys(("kabob", "kabobs", "kabab", "kababs", "kebap"), "kebab"),
    "parm": "parmesan",
    "macaroni": "mac",
    "leaves": "leaf",
    "saint": "st",
    "mount": "mt",
}


@lru_cache(maxsize=1 << 12)
def display_name(line: str) -> str:
    """The line without its number, price, size and dietary marks, unless it has nothing else."""
    whole = " ".join(line.split())
    name = whole[:_LONGEST_LINE]
    for pattern in _CLUTTER:
        name = pattern.sub(" ", name)
    return " ".join(name.split()) if WORD.search(name) else whole


def page_name(line: str) -> str:
    """For pages: a numbered or priced line without its clutter, and any other as it is."""
    return display_name(line) if _NUMBERED_OR_PRICED.search(line) else line


@lru_cache(maxsize=1 << 17)
def word_key(word: str) -> str:
    """What a word has in common with its plural, its other cases and its unaccented spelling."""
    key = word.casefold()
    if not key.isascii():
        key = _ACCENTS.sub("", unicodedata.normalize("NFKD", key)).casefold().replace("’", "'")
        key = key.translate(_PLAIN_LETTERS)
    key = _ELIDED.sub("", key.removesuffix("'s")).replace("'", "")
    if _CYRILLIC.match(key):
        return str(Stemmer("russian").stemWord(key))
    return _singular(_SHORT_FORMS.get(key, key))


def keys_of(text: str) -> list[str]:
    return [word_key(word) for word in WORD.findall(text)]


def name_words(line: str) -> Words:
    """Lines with the same words are the same item."""
    name = display_name(line)
    keys = keys_of(name)
    return tuple(key for key in keys if key not in JOINERS) or tuple(keys) or (name,)


def _singular(word: str) -> str:
    """A form that singular and plural share. It need not be a word: "curri", "quich"."""
    if len(word) <= 3 or word[-1] not in "esy":
        return word
    if not word.endswith("ss"):
        word = word.removesuffix("s")
    if word.endswith("use"):
        return word[:-2]
    if len(word) > 3 and word.endswith(_SILENT_E):
        return word[:-1]
    return word[:-1] + "i" if word.endswith("y") and len(word) > 3 else word


JOINERS, SERVINGS, VERSIONS = (frozenset(keys_of(w)) for w in (_JOINERS, _SERVINGS, _VERSIONS))

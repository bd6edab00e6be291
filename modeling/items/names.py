"""A menu line without its clutter, and the words by which it is compared with a review."""

import unicodedata
from functools import lru_cache

import regex

from modeling.words import WORD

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
_DIET = r"gf|gfo|df|nf|v|vg|ve|vgn"
_NOTE = (
    rf"{_PORTION}|{_DIET}|vegan|vegetarian|veg|gluten|dairy|free|contains|nuts?|n|halal|spicy|hot"
    r"|mild|new|popular|seasonal|raw|each|order|size|portion|serves|for|or|and|mp|\d+"
)
_CLUTTER = [
    regex.compile(pattern, regex.IGNORECASE)
    for pattern in (
        r"\.{3,}[ \d.]*$|[*†‡®™©•·…_\p{So}\ufe0f]+",
        _PRICE,
        r"^\W*(?:(?:#|no\.) ?[a-z]?\d+[a-z]?\b[.):]?|[a-z]{0,2}\d{1,3}[a-z]?(?:[.):](?!\d)| [-–—] ))",
        r"^ *[a-z]\d{1,2} (?=\p{L})",
        _QUANTITY,
        rf"[(\[](?:[^\w()\[\]]|\b(?:{_NOTE})\b)*+[)\]]",
        r"^ *(?:pcs?|pieces|oz)\b\.?(?= +(?!of\b)\w)",
        rf"^ *(?:{_SIZE})\b\.?(?= +\w)",
        rf"(?:(?:[-–—,:/|] *(?:{_PORTION})| (?:{_SIZE}|{_DIET}))\b\.?[ ,/]*)+$",
        r" [-–—|] +\d+ *$",
        r"^[\s\-–—,:;/|.]+|[\s\-–—,:;/|]+$",
    )
]
_LONGEST_LINE = 500
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Only accents: in Indic scripts and in kana, a mark makes another word.
_ACCENTS = regex.compile(r"[\u0300-\u036f]")
_ENDINGS = (("ies", "i"), ("ie", "i"), ("y", "i"), ("oes", "o"), ("oe", "o"), ("ss", "ss"))
_SIBILANT = regex.compile(r"(ch|sh|x|ss|us)es?$")
_SPELLINGS = {
    "leaves": "leaf",
    "loaves": "loaf",
    "barbecue": "bbq",
    "barbeque": "bbq",
    "veggie": "vegetable",
    "veggies": "vegetable",
    "veg": "vegetable",
    "saint": "st",
    "mount": "mt",
    "kabob": "kebab",
    "kabobs": "kebab",
    "kebap": "kebab",
    "kabab": "kebab",
    "omelette": "omelet",
    "omelettes": "omelet",
    "doughnut": "donut",
    "doughnuts": "donut",
    "bleu": "blue",
    "macaroni": "mac",
}


def display_name(line: str) -> str:
    """The line without its number, price, size and dietary marks, unless it has nothing else."""
    whole = " ".join(line.split())
    name = whole[:_LONGEST_LINE]
    for pattern in _CLUTTER:
        name = pattern.sub(" ", name)
    return " ".join(name.split()) if WORD.search(name) else whole


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """What a word has in common with its plural, its possessive and its unaccented spelling."""
    key = word.casefold()
    if not key.isascii():
        key = _ACCENTS.sub("", unicodedata.normalize("NFKD", key)).casefold().replace("’", "'")
        key = key.translate(_PLAIN_LETTERS)
    key = key.removesuffix("'s").replace("'", "")
    return _singular(_SPELLINGS.get(key, key))


def keys_of(text: str) -> list[str]:
    return [word_key(word) for word in WORD.findall(text)]


def _singular(word: str) -> str:
    if len(word) <= 3:
        return "fri" if word == "fry" else word
    if word.endswith(("e", "es")) and _SIBILANT.search(word):
        word = _SIBILANT.sub(r"\1", word)
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) > len(ending) + 1:
            return word.removesuffix(ending) + replacement
    return word.removesuffix("s")

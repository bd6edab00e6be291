"""Warns of reviews that are not in English, the only language that the models know."""

from collections.abc import Sequence
from heapq import nsmallest
from zlib import crc32

import regex

from modeling.words import ENGLISH_STOP_WORDS

_SAMPLE = 400
_CHARACTERS_READ = 300
_MATERIAL_SHARE = 0.15
# A tip such as "Pollo con mole" says nothing about its language; this many words do.
_TELLING_WORDS = 8

_WORD = regex.compile(r"\p{L}+(?:'\p{L}+)?")
_LETTER = regex.compile(r"\p{L}")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)

# Words that English shares with its neighbours are evidence for neither side.
_SHARED = "a i an am as at be by do for he her in is me most my no of on or per so to us via was we"
_REVIEW_WORDS = """
always amazing awesome bad beef beer best better cheap cheese chicken clean coffee come day
delicious dinner drinks excellent fish food free fresh fried friendly get go good great happy like
love loved lunch make nice night order people place pork really rice rude slow soup spicy staff
sweet taste tasty time try wait well worst worth yummy
"""
_ENGLISH = (ENGLISH_STOP_WORDS | set(_REVIEW_WORDS.split())) - set(_SHARED.split())

# Frequent words of reviews in the Latin script, less those that English or its menus use.
_FOREIGN_WORDS = """
aber auch auf das dem den der ein eine essen für gut guter gutes ich ist leider lecker mit nicht
nie noch schlecht schön sehr sind und wir zu freundlich
bien buen buena bueno comida es está excelente gracias lugar mala malo muy más pero por que
recomendado servicio todo una atención
accueil avec bon bonne c'est dans est et je mais nous pas qui très trop une
anche buona buono che molto ottima ottimo sono tutto è
atendimento bom boa muito não uma ótima ótimo
een erg goed heel het lekker niet voor zeer
ada bagus banget bersih dengan enak ini juga kurang mantap nyaman ramah sangat saya tempat
tempatnya tidak untuk yang yg
bardzo dobre jest polecam się bir çok güzel ama için
och inte mycket är ikke meget og veldig hyvä oli erittäin velmi jsme nagyon foarte și
không ngon rất và ang masarap mga bahut hai nahi
"""
_FOREIGN = frozenset(_FOREIGN_WORDS.split())


def language_warning(texts: Sequence[str]) -> str:
    """One sentence for the user if much of the corpus is not in English, and otherwise ""."""
    sample = nsmallest(_SAMPLE, (text[:_CHARACTERS_READ] for text in texts), key=_checksum)
    verdicts = [verdict for verdict in map(_is_foreign, sample) if verdict is not None]
    if not verdicts or (share := sum(verdicts) / len(verdicts)) < _MATERIAL_SHARE:
        return ""
    amount = "Most" if share > 0.5 else "Some"
    return (
        f"{amount} of these reviews seem not to be in English, the only language that the "
        "models here understand, so the rankings may be poor."
    )


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def _is_foreign(text: str) -> bool | None:
    """None where the text is too short to tell."""
    if 3 * len(_OTHER_SCRIPT.findall(text)) > len(_LETTER.findall(text)):
        return True
    words = _WORD.findall(text.lower().replace("’", "'"))
    english = sum(word in _ENGLISH for word in words)
    foreign = sum(word in _FOREIGN for word in words)
    if len(words) >= _TELLING_WORDS and english * 20 < len(words):
        return True
    return foreign > english if english or foreign else None

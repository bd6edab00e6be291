"""Stands in for the reader where a test is of what is done with its answers."""

import re

import numpy as np

from modeling.reader.opinions import Opinions

_VERDICTS = {"awful": 0, "great": 2}


class ScriptedReader:
    """Its targets are the given wordings, and each takes the next verdict in its sentence."""

    def __init__(self, *dishes, others=()):
        self.dishes = {dish.lower() for dish in dishes}
        wordings = sorted([*dishes, *others], key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, wordings)) or "(?!)", re.IGNORECASE)
        self.texts = []

    def opinions(self, texts, on_progress=None):
        self.texts += texts
        return map(self._read, texts)

    def _read(self, text):
        """A token for each character."""
        tags = np.zeros((len(text), 7), np.float16)
        tags[:, :3], tags[:, 4] = -9, 5
        for target in self.pattern.finditer(text):
            own = tags[slice(*target.span())]
            own[:, 0], own[0, 1] = 9, 9
            own[:, 2] = 9 if target[0].lower() in self.dishes else -9
            if verdict := re.match(r"[^.]*?(awful|great)", text[target.end() :]):
                own[:, 3 + _VERDICTS[verdict[1]]] = 20
        return Opinions(text, [(place, place + 1) for place in range(len(text))], tags)

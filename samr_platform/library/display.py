"""Shows a result in a terminal or a notebook, and its progress while it is made."""

import sys
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

from modeling.common.progress import Progress

_CHARACTERS_SHOWN, _LONGEST_UNBROKEN = 80, 32
_QUIET_SECONDS, _SECONDS_BETWEEN_STEPS, _LINE_WIDTH = 1.0, 0.1, 78


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]  # the header first
    worded: Sequence[int] = (0,)  # these columns go on the left, and figures on the right
    bold: Collection[tuple[int, int]] = ()  # by row and column; starred in a terminal

    def lines(self) -> Iterator[str]:
        rows = [list(map(_printable, row)) for row in self.rows]
        for number, place in self.bold:
            rows[number][place] = f"*{rows[number][place]}"
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.ljust if place in self.worded else str.rjust for place in range(len(widths))]
        for row in rows:
            cells = zip(pads, row, widths, strict=True)
            yield "  ".join(pad(cell, width) for pad, cell, width in cells).rstrip()

    def html(self) -> str:
        def cell(number: int, place: int, text: str) -> str:
            tag, side = "td" if number else "th", "left" if place in self.worded else "right"
            shown = f"<b>{escape(text)}</b>" if (number, place) in self.bold else escape(text)
            width = "min-width: 32ch" if len(text) > _LONGEST_UNBROKEN else "white-space: nowrap"
            return f'<{tag} style="text-align: {side}; {width}">{shown}</{tag}>'

        head, *body = (
            f"<tr>{''.join(cell(number, *one) for one in enumerate(row))}</tr>"
            for number, row in enumerate(self.rows)
        )
        rows = f"<thead>{head}</thead><tbody>{''.join(body)}</tbody>"
        return f'<table style="margin: 1em 0">{rows}</table>'


Block = Grid | Sequence[str]  # or the lines of a paragraph


class Shown:
    """A result that reads the same when it is printed and in a notebook."""

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def _displayed(self) -> Iterable[Block]:
        """A prompt or a notebook may show more than a command prints."""
        return self._blocks()

    def __str__(self) -> str:
        return _text(self._blocks())

    def __repr__(self) -> str:
        return _text(self._displayed())

    def _repr_html_(self) -> str:
        parts = (
            block.html() if isinstance(block, Grid) else f"<p>{'<br>'.join(map(escape, block))}</p>"
            for block in filter(None, self._displayed())
        )
        # Jupyter would set whatever stands between two prices as mathematics.
        classes = "tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}" style="overflow-x: auto">{"".join(parts)}</div>'


def _text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(
        "\n".join(block.lines() if isinstance(block, Grid) else map(_printable, block))
        for block in filter(None, blocks)
    )


def shortened(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.4g}" if abs(cell) < 1000 else f"{cell:.0f}"
    text = "" if cell is None else " ".join(str(cell).split())
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[: _CHARACTERS_SHOWN - 1]}…"


def _printable(text: str) -> str:
    """A name or a review must not break the line, or send commands to the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


class ProgressLine:
    """One line on standard error, which appears once the work has taken a second.

    By default it is shown in a terminal or a notebook. A function is told each step in its place.
    """

    def __init__(self, wanted: bool | Progress | None) -> None:
        watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._wanted = watched if wanted is None else wanted
        self._due, self._shown = time.monotonic() + _QUIET_SECONDS, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.clear()

    def __call__(self, message: str, share: float) -> None:
        if callable(self._wanted):
            self._wanted(message, share)
        elif self._wanted and time.monotonic() >= self._due:
            self._due, self._shown = time.monotonic() + _SECONDS_BETWEEN_STEPS, True
            self._write(_printable(f"{share:4.0%} {message}"))

    def clear(self) -> None:
        if self._shown:
            self._shown = False
            self._write("")

    def _write(self, line: str) -> None:
        print(f"\r{line:{_LINE_WIDTH}.{_LINE_WIDTH}}", end="\r", file=sys.stderr, flush=True)

"""Shows a result in a terminal or a notebook, and its progress while it is made."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

_QUIET_SECONDS, _SECONDS_BETWEEN_STEPS, _LINE_WIDTH = 1.0, 0.1, 78


@dataclass(frozen=True)
class Grid:
    rows: list[list[str]]  # the header first
    worded: Sequence[int] = (0,)  # these columns go on the left, and figures on the right

    def lines(self) -> Iterator[str]:
        rows = [list(map(_printable, row)) for row in self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.ljust if place in self.worded else str.rjust for place in range(len(widths))]
        for row in rows:
            cells = zip(pads, row, widths, strict=True)
            yield "  ".join(pad(cell, width) for pad, cell, width in cells).rstrip()

    def html(self) -> str:
        def written(row: list[str], tag: str) -> str:
            sides = ("left" if place in self.worded else "right" for place in range(len(row)))
            cells = (
                f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
                for side, cell in zip(sides, row, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        body = "".join(written(row, "td") for row in self.rows[1:])
        return f"<table><thead>{written(self.rows[0], 'th')}</thead><tbody>{body}</tbody></table>"


Block = Grid | Sequence[str]  # or the lines of a paragraph


class Shown:
    """A result that reads the same when it is printed and in a notebook."""

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(
            "\n".join(block.lines() if isinstance(block, Grid) else map(_printable, block))
            for block in filter(None, self._blocks())
        )

    def _repr_html_(self) -> str:
        parts = (
            block.html() if isinstance(block, Grid) else f"<p>{'<br>'.join(map(escape, block))}</p>"
            for block in filter(None, self._blocks())
        )
        # Jupyter would set whatever stands between two prices as mathematics.
        classes = "tex2jax_ignore mathjax_ignore"
        return f'<div class="{classes}" style="overflow-x: auto">{"".join(parts)}</div>'


class Figures(Shown):
    """A result that is a report, and not one table."""

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as the command's --json and the API give them."""
        raise NotImplementedError


def _printable(text: str) -> str:
    """A name or a review must not break the line, or send commands to the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


class ProgressLine:
    """One line on standard error, which appears once the work has taken a second."""

    def __init__(self) -> None:
        self._due, self._shown = time.monotonic() + _QUIET_SECONDS, False

    def __call__(self, message: str, share: float) -> None:
        if time.monotonic() >= self._due:
            self._due, self._shown = time.monotonic() + _SECONDS_BETWEEN_STEPS, True
            self._write(_printable(f"{share:4.0%} {message}"))

    def clear(self) -> None:
        if self._shown:
            self._shown = False
            self._write("")

    def _write(self, line: str) -> None:
        print(f"\r{line:{_LINE_WIDTH}.{_LINE_WIDTH}}", end="\r", file=sys.stderr, flush=True)

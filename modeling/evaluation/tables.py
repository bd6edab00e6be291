"""A table of results: exact rows for programs, and a layout for papers and pages."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import NamedTuple

from modeling.files.writing import FORMATS, Row

LATEX = "tex"
TABLE_EXTENSIONS = (*FORMATS, LATEX)
_ROWS_ON_A_PAGE = 40
_SMALL_ABOVE = 5  # columns
_LONGEST_UNWRAPPED = 25  # characters
_SMALL = r"\scriptsize\setlength{\tabcolsep}{2pt}"
_SHRINK_IF_WIDE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
# As in "Zephyr β", which pdfLaTeX refuses. It has no command for a letter that looks Latin.
_GREEK = {
    letter: f"$\\{name.title() if letter.isupper() else name}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
# Brackets and stars too, which a row's end would take for its own options.
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': "''"}
    | {"²": r"\textsuperscript{2}", "–": "--", "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$"}
    | _GREEK
)
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class Cell(NamedTuple):
    text: str
    bold: bool = False


@dataclass(frozen=True)
class Layout:
    headings: list[str]
    rows: list[list[Cell]]
    text_columns: int = 1  # the first ones; figures follow
    wraps: bool = False  # whether its one column holds long texts


@dataclass(frozen=True)
class ResultTable:
    name: str
    title: str
    caption: str
    columns: list[str]
    rows: Sequence[Row]
    layout: Layout

    def __len__(self) -> int:
        return len(self.rows)

    def marked(self, *, invented: bool) -> "ResultTable":
        """Figures of made-up reviews say so wherever they go."""
        if not invented:
            return self
        return replace(
            self,
            caption=f"{self.caption} The reviews are invented.",
            columns=[*self.columns, "invented"],
            rows=[(*row, True) for row in self.rows],
        )

    def chunks(self, extension: str) -> Iterator[str]:
        """In one of TABLE_EXTENSIONS."""
        if extension == LATEX:
            return (f"{line}\n" for line in self._latex_lines())
        return FORMATS[extension].chunks(self.columns, self.rows)

    def csv(self) -> str:
        return "".join(self.chunks("csv"))

    def latex(self) -> str:
        return "".join(self.chunks(LATEX))

    def _latex_lines(self) -> Iterator[str]:
        layout = self.layout
        caption = rf"\caption{{{latex_text(f'{self.title}. {self.caption}')}}}"
        head = [r"\toprule", _latex_row([Cell(text) for text in layout.headings]), r"\midrule"]
        wrapped = self._wrapped_columns()
        gap = r" \addlinespace" * layout.wraps
        body = [*(_latex_row(row, wrapped) + gap for row in layout.rows), r"\bottomrule"]
        kinds = "".join(self._latex_column(place, wrapped) for place in range(len(layout.headings)))
        if len(layout.rows) > _ROWS_ON_A_PAGE or layout.wraps:
            size = _SMALL * (len(layout.headings) > _SMALL_ABOVE)
            yield r"% Needs \usepackage{booktabs,longtable}"
            yield from (rf"{{{size}\begin{{longtable}}{{{kinds}}}", rf"{caption} \\", *head)
            yield from (r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}}")
        else:
            yield r"% Needs \usepackage{booktabs,graphicx}"
            yield from (r"\begin{table}", r"\centering", caption, r"\smallskip")
            yield f"{_SHRINK_IF_WIDE}{{%"
            yield from (rf"\begin{{tabular}}{{{kinds}}}", *head, *body)
            yield from (r"\end{tabular}}", r"\end{table}")

    def _wrapped_columns(self) -> list[int]:
        """Those of long names, which would push the figures off the page."""
        layout = self.layout
        return [
            place
            for place in range(layout.text_columns if len(layout.headings) > 2 else 0)
            if any(len(row[place].text) > _LONGEST_UNWRAPPED for row in layout.rows)
        ]

    def _latex_column(self, place: int, wrapped: list[int]) -> str:
        if self.layout.wraps:
            return r"p{0.9\linewidth}"
        if place in wrapped:
            return rf"p{{{0.3 if len(wrapped) == 1 else 0.25}\linewidth}}"
        return "l" if place < self.layout.text_columns else "r"


def latex_text(text: str) -> str:
    return _BLANKS.sub(" ", text).strip().translate(_LATEX_ESCAPES)


def _latex_row(cells: Sequence[Cell], wrapped: Sequence[int] = ()) -> str:
    def written(place: int, cell: Cell) -> str:
        text = rf"\textbf{{{latex_text(cell.text)}}}" if cell.bold else latex_text(cell.text)
        return r"\raggedright " * (place in wrapped) + text

    return " & ".join(starmap(written, enumerate(cells))) + r" \\"

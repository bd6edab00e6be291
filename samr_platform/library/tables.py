"""The table that the functions return."""

import json
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from importlib import import_module
from itertools import islice
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.evaluation.tables import LATEX, ResultTable
from modeling.files.writing import Row
from samr_platform.library.display import Block, Grid, Shown, shortened
from samr_platform.library.saving import check_folder, check_output, write_file
from samr_platform.library.sources import FilePath

if TYPE_CHECKING:
    import pandas
    import polars

R = TypeVar("R", bound=tuple[Any, ...])
_ROWS_SHOWN, _PAPER_ROWS_SHOWN = 10, 100
_NUMBERS_KEPT_AS_TEXT = ("stars",)  # as every export has them


class Rows(Protocol):
    """A list, or something that makes its rows afresh for each loop, to save memory."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Row]: ...


class Table(Shown, Sequence[R]):
    """Rows, each a named tuple. `table[0]` is a row, `table[:5]` a table, `table["text"]` a list.

    `notes` says what was assumed or left out.
    """

    def __init__(
        self, row_type: type[R] | Sequence[str], rows: Rows, notes: Iterable[str] = ()
    ) -> None:
        """`row_type` is a named tuple's class, or only the columns' names."""
        self._row_type = row_type
        self.exported_rows = rows  # as they are saved, with stars as text
        self.columns: tuple[str, ...] = tuple(getattr(row_type, "_fields", row_type))  # type: ignore[arg-type]
        self.notes = list(notes)

    def __len__(self) -> int:
        return len(self.exported_rows)

    def __iter__(self) -> Iterator[R]:
        return map(self._typing(), self.exported_rows)

    @overload
    def __getitem__(self, key: int) -> R: ...
    @overload
    def __getitem__(self, key: slice) -> "Table[R]": ...
    @overload
    def __getitem__(self, key: str) -> list[Any]: ...
    def __getitem__(self, key: int | slice | str) -> Any:
        if isinstance(key, str):
            place = self._place(key)
            return [row[place] for row in self]
        if isinstance(key, slice):
            return Table(self._row_type, self._listed[key])
        return self._typing()(self._listed[key])

    def __eq__(self, other: object) -> bool:
        same_kind = isinstance(other, Table) and self.columns == other.columns
        return same_kind and list(self) == list(other)  # type: ignore[call-overload]

    def where(self, **values: object) -> "Table[R]":
        """The rows with these values, as in `ranked.where(scheme="chi2", rank=1)`."""
        wanted, typed = {self._place(name): one for name, one in values.items()}, self._typing()
        kept = [
            row
            for row in self.exported_rows
            if wanted.items() <= dict(enumerate(typed(row))).items()
        ]
        return Table(self._row_type, kept)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self]

    def to_pandas(self) -> "pandas.DataFrame":
        return _installed("pandas").DataFrame(self._by_column())

    def to_polars(self) -> "polars.DataFrame":
        return _installed("polars").DataFrame(self._by_column(), strict=False)

    def save(self, path: FilePath, format: str | None = None) -> None:
        """As the commands do: CSV or JSON Lines, by `format` or else by the path's ending."""
        write_file(path, check_output(path, format).chunks(self.columns, self.exported_rows))

    @cached_property
    def _listed(self) -> list[Row]:
        return (
            self.exported_rows if isinstance(self.exported_rows, list) else list(self.exported_rows)
        )

    def _by_column(self) -> dict[str, list[Any]]:
        columns = zip(*self, strict=True) if self else [()] * len(self.columns)
        return dict(zip(self.columns, map(list, columns), strict=True))

    def _place(self, column: str) -> int:
        if column not in self.columns:
            raise KeyError(f"No column '{column}'. There are {', '.join(self.columns)}.")
        return self.columns.index(column)

    def _typing(self) -> Callable[[Row], R]:
        """What turns a row as it is saved into the row that Python sees."""
        kind: Any = self._row_type if isinstance(self._row_type, type) else _named(self.columns)
        places = [self.columns.index(one) for one in _NUMBERS_KEPT_AS_TEXT if one in self.columns]

        def typed(row: Row) -> R:
            cells: list[Any] = list(row)
            for place in places:
                cells[place] = None if cells[place] in ("", None) else float(cells[place])
            return kind._make(cells)

        return typed if places else kind._make

    def _blocks(self) -> Iterator[Block]:
        head = list(islice(self, _ROWS_SHOWN))
        # A scheme fills only the columns that it has something to say in.
        shown = {
            name: cells
            for name, *cells in zip(self.columns, *head, strict=True)
            if not head or any(cell not in (None, "") for cell in cells)
        }
        worded = [n for n, cells in enumerate(shown.values()) if str in map(type, cells)]
        rows = (list(map(shortened, row)) for row in zip(*shown.values(), strict=True))
        yield Grid([list(shown), *rows], worded)
        size = f"{counted(len(self), 'row')} of {counted(len(self.columns), 'column')}."
        blank = [name for name in self.columns if name not in shown]
        yield [size + f" Blank in the rows shown: {', '.join(blank)}." * bool(blank), *self.notes]


class PaperTable(Table[Any]):
    """Its rows are exact, and it displays and goes to LaTeX as a paper would lay it out."""

    def __init__(self, table: ResultTable) -> None:
        super().__init__(table.columns, table.rows)
        self.title, self.caption, self._table = table.title, table.caption, table

    def to_latex(self) -> str:
        return self._table.latex()

    def save(self, path: FilePath, format: str | None = None) -> None:
        """As CSV, JSON Lines or LaTeX ("tex"), by `format` or else by the path's ending."""
        if (format or Path(path).suffix.lower().removeprefix(".")) == LATEX:
            write_file(path, self._table.chunks(LATEX))
        else:
            super().save(path, format)

    def _blocks(self) -> Iterator[Block]:
        layout = self._table.layout
        rows = [[cell.text for cell in row] for row in layout.rows[:_PAPER_ROWS_SHOWN]]
        bold = {
            (r, c)
            for r, row in enumerate(layout.rows[: len(rows)], 1)
            for c, cell in enumerate(row)
            if cell.bold
        }
        yield [f"{self.title}. {self.caption}".strip()]
        yield Grid([layout.headings, *rows], range(layout.text_columns), bold)
        if more := len(layout.rows) - len(rows):
            yield [f"And {counted(more, 'more row')}."]


class Figures(Shown):
    """A result that is a report, with several tables."""

    input_notes: Sequence[str]  # what was assumed or left out while reading

    @cached_property
    def tables(self) -> dict[str, PaperTable]:
        return {table.name: PaperTable(table) for table in self._tables()}

    def table(self, name: str) -> PaperTable:
        if name not in self.tables:
            raise InputError(f"There is no table '{name}'. Choose from {', '.join(self.tables)}.")
        return self.tables[name]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as the command's --json and the API give them."""
        raise NotImplementedError

    def save(self, folder: FilePath) -> None:
        """Every table as CSV and LaTeX, any charts as SVG, and the figures as JSON."""
        check_folder(folder)
        Path(folder).expanduser().mkdir(parents=True, exist_ok=True)
        for name, text in self._files():
            write_file(Path(folder) / name, [text])

    def _displayed(self) -> Iterable[Block]:
        return [*self._blocks(), self.input_notes]

    def _tables(self) -> Iterable[ResultTable]:
        raise NotImplementedError

    def _files(self) -> Iterator[tuple[str, str]]:
        yield "report.json", json.dumps(self.to_dict(), indent=2) + "\n"
        for table in self._tables():
            yield from ((f"{table.name}.csv", table.csv()), (f"{table.name}.tex", table.latex()))


@cache
def _named(columns: tuple[str, ...]) -> type:
    return namedtuple("Row", columns, rename=True)


def _installed(library: str) -> ModuleType:
    try:
        return import_module(library)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"That needs {library}. Run: pip install {library}") from error

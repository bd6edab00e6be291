"""What the functions share: their options, the reading of their inputs, notes and progress."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from difflib import get_close_matches
from numbers import Integral, Real
from os import PathLike
from typing import Any, Literal, NamedTuple, Self, TypedDict, TypeVar, Unpack

from modeling.common.errors import InputError
from modeling.common.progress import Progress
from modeling.common.settings import HELP
from modeling.files import reviews as review_files
from modeling.files.accounts import SKIPPED_COLUMNS, skipped_rows
from modeling.files.files import text_of
from modeling.files.options import RATING_SCALES, ColumnQuestion, ReadOptions
from modeling.text.language import language_shares, warning_among
from modeling.text.words import word_list
from samr_platform.library.display import ProgressLine
from samr_platform.library.saving import check_output, write_file
from samr_platform.library.sources import FilePath, Source, content_of
from samr_platform.library.tables import Table

T = TypeVar("T")
_SIDE_FILES = "scores", "grades", "menu", "truth", "judge"


class FileOptions(TypedDict, total=False):
    columns: Mapping[str, str]  # field → column, or "" for none. For another input: "menu.item"
    encoding: str | Sequence[str]  # for another input: "menu.cp1252"
    progress: bool | Progress  # by default shown in a terminal or a notebook
    on_note: Callable[[str], None]  # told each note as it arises


class ReviewOptions(FileOptions, total=False):
    date_order: Literal["dmy", "mdy", ""]
    rating_scale: int
    venue_name: str  # for reviews that name no venue
    rejects: FilePath | None  # where to write the rows that were left out


class Review(NamedTuple):
    """Text that is not known is blank."""

    text: str
    review_id: str
    venue_id: str
    venue_name: str
    category: str
    user_id: str
    stars: float | None  # out of 5
    date: str | None  # YYYY-MM-DD
    item: str


class UnclearColumn(InputError):
    def __init__(self, question: str, field: str) -> None:
        super().__init__(question, field)
        self.question, self.field = question, field

    def advising(self, answer: str, no_column: str) -> str:
        none = f", or {no_column} for none" if self.field == "venue_name" else ""
        return f"{self.question} Answer with {answer}{none}."

    def __str__(self) -> str:
        return self.advising(f'columns={{"{self.field}": COLUMN}}', '""')


class Call:
    """One call of a function. Leaving it takes the progress line away."""

    def __init__(self, options: Mapping[str, Any], known: type) -> None:
        for name in options.keys() - known.__annotations__:
            guess = get_close_matches(name, known.__annotations__, 1)
            advice = f"Did you mean '{guess[0]}'?" if guess else ""
            advice = advice or f"There are {', '.join(known.__annotations__)}."
            raise TypeError(f"There is no option '{name}'. {advice}")
        self.options = {name: value for name, value in options.items() if value is not None}
        self.notes: list[str] = []
        self.given: list[review_files.Review] = []  # in the input's order
        self.days: dict[str, str] = {}  # by review id, where known
        self.languages: dict[str, float] = {}  # their shares of the reviews
        self.progress = ProgressLine(self.options.get("progress"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.progress.clear()

    def note(self, *notes: str) -> None:
        for note in filter(None, notes):
            self.notes.append(note)
            if "on_note" in self.options:
                self.progress.clear()
                self.options["on_note"](note)

    def settings(self, kind: Callable[..., T], **more: Any) -> T:
        """A dataclass of settings, from the options that bear its fields' names."""
        for field in fields(kind):  # type: ignore[arg-type]
            if field.name in HELP and field.name in self.options:
                more[field.name] = _like(field.default, self.options[field.name], field.name)
        return kind(**more)

    def words(self, option: str) -> frozenset[str] | None:
        """From a file, or as they are given."""
        if (given := self.options.get(option)) is None:
            return None
        if isinstance(given, str | PathLike) or hasattr(given, "read"):
            given = [text_of(content)] if (content := content_of(given)) else []
        return word_list(given)

    def read(self, read: Callable[..., T], source: Source, side_file: str = "", **more: Any) -> T:
        """Calls `read(content, options=...)` with what the options say about this input."""
        chosen, encodings = self.options.get("columns", {}), listed(self.options.get("encoding"))
        if not isinstance(chosen, Mapping):
            raise InputError('columns takes a dict from field to column, such as {"text": "Body"}.')
        meant = _meant_for(side_file, chosen)
        columns = {field: "" if chosen[key] is None else str(chosen[key]) for field, key in meant}
        encoding = ["", *(name for name, _ in _meant_for(side_file, encodings))][-1]
        try:
            return read(content_of(source), options=ReadOptions(columns, encoding, **more))
        except ColumnQuestion as error:
            raise UnclearColumn(str(error), f"{side_file}.{error.field}".lstrip(".")) from None

    def reviews(self, source: Source) -> list[review_files.Review]:
        rejects, scale = self.options.get("rejects"), self.options.get("rating_scale", 0)
        if scale not in (0, *RATING_SCALES):
            raise InputError(f"rating_scale is one of {RATING_SCALES}, not {scale!r}.")
        rejects_format = check_output(rejects, sources=[source])
        file = self.read(
            review_files.read_reviews,
            source,
            date_order=self.options.get("date_order", ""),
            rating_scale=scale,
            venue=self.options.get("venue_name", ""),
        )
        if rejects:
            write_file(rejects, rejects_format.chunks(SKIPPED_COLUMNS, skipped_rows(file.skipped)))
        if taken := [f"{field}={name}" for field, name in file.mapping.items() if field != name]:
            self.note(f"Columns: {', '.join(taken)}.")
        reviews = self.given = file.reviews
        self.languages = language_shares([review.text for review in reviews])
        self.note(*file.notes, warning_among(self.languages))
        self.days = {one.review_id: day for one, day in zip(reviews, file.days, strict=True) if day}
        return reviews

    def table_of(self, reviews: Iterable[review_files.Review]) -> Table[Review]:
        rows = [review._replace(date=self.days.get(review.review_id)) for review in reviews]  # type: ignore[arg-type]
        return Table(Review, rows)


def listed(given: Any) -> list[Any]:
    """For an option that takes one thing or several."""
    several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    return list(given) if several else [] if given is None else [given]


def _meant_for(side_file: str, values: Iterable[str]) -> list[tuple[str, str]]:
    """Each value for this input, without its prefix and with it."""
    split = ((*value.partition("."), value) for value in values)
    return [
        (rest if side_file else value, value)
        for prefix, _, rest, value in split
        if side_file == (prefix if prefix in _SIDE_FILES else "")
    ]


def _like(default: Any, value: object, name: str) -> Any:
    kind, noun = {int: (Integral, "a whole number"), float: (Real, "a number")}.get(
        type(default), (str, "text")
    )
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {noun}, not {value!r}.")
    return type(default)(value)


def read_reviews(reviews: Source, **options: Unpack[ReviewOptions]) -> Table[Review]:
    """The reviews as the other functions see them, with the ids that scores and grades refer to."""
    with Call(options, ReviewOptions) as call:
        table = call.table_of(call.reviews(reviews))
    table.notes = call.notes
    return table

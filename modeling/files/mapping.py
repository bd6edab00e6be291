"""Which column holds each field, by the user's choice or by its name."""

from collections.abc import Sequence

from modeling.files.fields import JOIN, Wanted, plain, rank_as
from modeling.files.options import ColumnQuestion
from modeling.files.sheets import Sheet

FILE_NAME = "(file name)"  # a column that every file in an archive, and every sheet, can give
_NO_PART = "", "No Negative", "No Positive"  # as Booking.com fills a half left blank


def columns_of(sheets: Sequence[Sheet]) -> list[str]:
    names = list(dict.fromkeys(name for sheet in sheets for name in sheet.cells))
    return names + [FILE_NAME] * (sum(len(sheet.origins) for sheet in sheets) > 1)


def _found(choice: str, columns: Sequence[str]) -> str | None:
    """The user's choice as the file spells it."""
    spelled = {plain(name): name for name in reversed(columns)}
    if choice in columns:
        return choice
    parts = [spelled.get(plain(part)) for part in choice.split(JOIN)]
    return None if None in parts else JOIN.join(filter(None, parts))


def check_choices(sheets: Sequence[Sheet], wanted: Wanted) -> None:
    for field, choice in wanted.options.columns.items():
        known = any(_found(choice, list(sheet.cells)) for sheet in sheets)
        usable = choice == FILE_NAME or (known and (field == "text" or JOIN not in choice))
        if not usable and (choice or field in wanted.required):
            question = f"There is no column '{choice}' to read the {field} from."
            raise ColumnQuestion(question, field=field, columns=columns_of(sheets))


def chosen_columns(sheet: Sheet, wanted: Wanted) -> dict[str, str]:
    """The user's choices that apply to this sheet, with "" where they chose no column."""
    options = wanted.options
    earlier = dict(options.earlier_columns)
    for field in ("venue_id", "venue_name"):
        # "None" was not said of a column that is new, and would pool another venue's reviews.
        new = {name for _, name in candidates(sheet, field)} - {*options.earlier_header}
        if new and earlier.get(field) == "":
            del earlier[field]
    found = {
        field: choice if choice in ("", FILE_NAME) else _found(choice, list(sheet.cells))
        for field, choice in {**earlier, **options.columns}.items()
    }
    return {field: column for field, column in found.items() if column is not None}


def candidates(sheet: Sheet, field: str) -> list[tuple[int, str]]:
    """The columns named like a field, with their ranks, surest first."""
    ranked = [(rank_as(field, name), name) for name in sheet.whole]
    return sorted((rank, name) for rank, name in ranked if rank is not None)


def only_one(sheet: Sheet, field: str, ranked: list[tuple[int, str]]) -> str:
    """The surest column. Asks if another is as sure and says something else."""
    (rank, best), *others = ranked
    for other_rank, other in others:
        if other_rank == rank and sheet.cells[other] != sheet.cells[best]:
            question = f"Both '{best}' and '{other}' could be the {field}. Which is it?"
            raise ColumnQuestion(question, field=field, columns=columns_of([sheet]))
    return best


def cells_of(sheet: Sheet, column: str) -> list[str]:
    if column in sheet.cells:
        return sheet.cells[column]
    if column == FILE_NAME:
        files = [origin.file for origin in sheet.origin_of_rows()]
        stems = {file: _stem(file) for file in set(files)}
        apart = len(set(stems.values())) == len(stems)
        return list(map(stems.__getitem__, files)) if apart else files
    parts = zip(*(sheet.cells[part] for part in column.split(JOIN)), strict=True)
    return ["\n".join(cell for cell in row if cell.strip() not in _NO_PART) for row in parts]


def _stem(file: str) -> str:
    name = file.rpartition("/")[2].removesuffix(".gz")
    stem, _, suffix = name.rpartition(".")
    return stem if stem and suffix.isalnum() else name


def named_columns(sheet: Sheet, wanted: Wanted) -> dict[str, str]:
    found = chosen_columns(sheet, wanted)
    for field in (*wanted.required, *wanted.optional):
        free = [one for one in candidates(sheet, field) if one[1] not in found.values()]
        if field not in found and free:
            found[field] = only_one(sheet, field, free)
    return {field: column for field, column in found.items() if column}

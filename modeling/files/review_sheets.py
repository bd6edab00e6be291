"""Sorts an upload's sheets into reviews, lists of venues and the rest, and reads their columns."""

import re
from dataclasses import dataclass

from modeling.files import shapes, values
from modeling.files.fields import REVIEW_WORD, Wanted, plain, rank_as
from modeling.files.mapping import FILE_NAME, candidates, check_choices, columns_of
from modeling.files.options import ColumnQuestion
from modeling.files.review_mapping import WEAK_TEXT, Mapper
from modeling.files.sheets import Sheet
from modeling.files.venues import branch_ids
from modeling.phrasing import counted

Columns = dict[str, list[str]]
_REPLY = re.compile(r"(?:owner|business|management)?[ _-]?(?:reply|response|answer)|owner")
_WITH_POINT = re.compile(r"\d+\.0")  # as pandas writes whole numbers in a column with gaps
_PAGE_NUMBER = re.compile(r"[\d\W_]+|(?<=reviews)-[\w-]{12,}")


@dataclass(frozen=True)
class Layout:
    reviews: list[Mapper]
    venues: list[Mapper]
    notes: list[str]

    def cells_at(self, row: int) -> list[str]:
        """What is kept of a row, counting through the sheets of reviews."""
        for mapper in self.reviews:
            if row < len(mapper.sheet):
                break
            row -= len(mapper.sheet)
        return [cells[row] for cells in mapper.sheet.cells.values() if row < len(cells)]


def lay_out(sheets: list[Sheet], wanted: Wanted) -> Layout:
    check_choices(sheets, wanted)
    mappers = [Mapper(sheet, wanted) for sheet in sheets]
    for mapper in mappers:
        mapper.map_text()
    with_text = [mapper for mapper in mappers if mapper.found.get("text")]
    if not with_text:
        question = "No 'text' column."
        raise ColumnQuestion(question, field="text", columns=columns_of(sheets))
    for mapper in with_text:
        mapper.map_reviews()
    surest = max(map(_evidence, with_text))
    reviews = [mapper for mapper in with_text if _evidence(mapper) >= min(surest, 2)]

    layout = Layout(reviews, [], [note for mapper in reviews for note in mapper.notes])
    ignored = []
    for mapper in mappers:
        if mapper not in reviews:
            mapper.map_venues()
            if mapper.found.get("venue_id") and mapper.found.keys() & {"venue_name", "category"}:
                layout.venues.append(mapper)
            else:
                ignored += [origin.file for origin in mapper.sheet.origins]
    if ignored:
        more = f" and {len(ignored) - 10:,} more" if len(ignored) > 10 else ""
        layout.notes.append(f"Found no reviews in {', '.join(ignored[:10])}{more}.")
    _ask_about_venues(reviews, wanted)
    return layout


def known_columns(sheet: Sheet) -> dict[str, str]:
    """As much of a sheet's mapping as needs no question. Empty if it has no text."""
    mapper = Mapper(sheet, sheet.intake.wanted)
    mapper.map_text()
    if not mapper.found.get("text"):
        return {}
    mapper.map_reviews()
    return {field: name for field, name in mapper.found.items() if name and field != "address"}


def _evidence(mapper: Mapper) -> int:
    """That a sheet holds reviews, and not questions, posts or notes. 2 is enough."""
    if not any(mapper.cells("text")):
        return 0
    rank = rank_as("text", mapper.found["text"])
    file = mapper.sheet.origins[0].file.rpartition("/")[2].lower()
    if rank is None or REVIEW_WORD.search(
        file + plain(mapper.found["text"]).replace("comment", "")
    ):
        return 2
    if rank >= WEAK_TEXT:
        return 2 if mapper.found.keys() >= {"stars", "user_id"} else 0
    return 2 if mapper.has_venue or "stars" in mapper.found else 1


def _ask_about_venues(reviews: list[Mapper], wanted: Wanted) -> None:
    if wanted.options.venue or wanted.options.columns.keys() & {"venue_id", "venue_name"}:
        return
    # A field is in `found` also where an earlier answer was "none".
    unplaced = [one for one in reviews if not one.found.keys() & {"venue_id", "venue_name"}]
    for mapper in unplaced:
        mapper.ask_about_venues()
    files = {origin.file for mapper in unplaced for origin in mapper.sheet.origins}
    if len({_PAGE_NUMBER.sub("", file) for file in files}) > 1:
        raise ColumnQuestion(
            f"No column names the venue. Choose '{FILE_NAME}' if each file or sheet is a venue, "
            "or none if these reviews are all of one.",
            field="venue_name",
            columns=columns_of([mapper.sheet for mapper in unplaced]),
        )


def labels_of(mapper: Mapper, field: str, notes: list[str]) -> list[str]:
    """A field's cells as they are meant, trimmed. Blank where no column holds it."""
    column = mapper.found.get(field)
    if not column:
        return [""] * len(mapper.sheet)
    cells, rank = values.trimmed(mapper.cells(field)), rank_as(field, column)
    if field.endswith("_id"):
        cells = _undamaged(cells, column, notes)
    if (
        field in ("venue_id", "review_id")
        and rank is None
        and shapes.mostly(shapes.RESOURCE, cells)
    ):
        part = values.venue_in_resource if field == "venue_id" else values.review_in_resource
        return values.converted(cells, part)
    if field == "user_id" and rank not in (0, 1):
        return values.converted(cells, values.somebody)
    if field == "category" and plain(column).endswith("s"):
        return values.main_categories(cells)
    if field == "category" or (
        field in ("venue_name", "address") and not mapper.found.get("venue_id")
    ):
        return values.spelled_alike(cells)
    if field.endswith("_id") and rank != 0 and shapes.mostly(_WITH_POINT, cells):
        return [cell.removesuffix(".0") for cell in cells]
    return cells


def _undamaged(ids: list[str], column: str, notes: list[str]) -> list[str]:
    """Ids that a spreadsheet rounded would merge different reviews, people or venues."""
    joined = "".join(ids)
    if "E+" not in joined and "#NAME?" not in joined:
        return ids
    if damaged := [cell for cell in ids if values.DAMAGED_ID.fullmatch(cell)]:
        notes.append(
            f"Ignored {counted(len(damaged), 'id')} in '{column}' that a spreadsheet has damaged, "
            f"such as '{damaged[0]}'. Use the file as it was exported, if you have it."
        )
    return ["" if values.DAMAGED_ID.fullmatch(cell) else cell for cell in ids]


def venue_columns(mapper: Mapper, layout: Layout, notes: list[str]) -> Columns:
    """Ids, names, categories and addresses, with the gaps filled from the lists of venues."""
    described = "venue_name", "category", "address"
    found = {field: labels_of(mapper, field, notes) for field in ("venue_id", *described)}
    ids, names = found["venue_id"], found["venue_name"]
    if mapper.found.get("address") and any(names) and "venue_id" not in mapper.found:
        found["venue_id"] = branch_ids(names, found["address"])
    for listing in layout.venues:
        keys = labels_of(listing, "venue_id", [])
        for field in listing.found.keys() & described:
            known = dict(zip(keys, labels_of(listing, field, []), strict=True)) | {"": ""}
            found[field] = [
                own or known.get(key, "") for own, key in zip(found[field], ids, strict=True)
            ]
    return found


def not_reviews(mapper: Mapper) -> dict[int, str]:
    """By row, what it is instead."""
    sheet = mapper.sheet
    found: dict[int, str] = {}
    for _, name in candidates(sheet, "kind"):
        cells, flag = sheet.cells[name], plain(name).startswith("is")
        marks = {
            cell
            for cell in set(cells)
            if (cell.lower() in ("true", "yes", "1") if flag else _REPLY.fullmatch(cell.lower()))
        }
        if marks:
            found |= {i: "is an owner's reply" for i, cell in enumerate(cells) if cell in marks}
    first = next(iter(sheet.cells.values()))
    if len(first) == len(sheet) > 1 and first[-1].strip(" :").lower() in ("total", "totals"):
        found[len(sheet) - 1] = "is a row of totals"
    return found

"""Sorts an upload's sheets into reviews, lists of venues and the rest, and reads their columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import compress, count

from modeling.files import mapping, values
from modeling.files.columns import Column
from modeling.files.fields import mentions, plain, rank_as
from modeling.files.options import ColumnQuestion
from modeling.files.review_mapping import WEAK_TEXT, Mapper
from modeling.files.shapes import spelled_alike
from modeling.files.sheets import Sheet
from modeling.files.venues import branch_ids
from modeling.phrasing import counted, listed

_REPLY = re.compile(r"(?i)(?:owner|business|management)?[ _-]?(?:reply|response|answer)|owner")
_YES = re.compile("(?i)true|yes|1")
_WITH_POINT = re.compile(r"\d+\.0")  # as pandas writes whole numbers in a column with gaps
_PAGE_NUMBER = re.compile(r"[\d\W_]+|(?<=reviews)-[\w-]{12,}")
_KEYS = {"venue_id", "venue_name"}
_DESCRIBED = "venue_name", "category", "address"


class Layout:
    def __init__(self, sheets: list[Sheet]) -> None:
        self.sheets, self.mappers = sheets, list(map(Mapper, sheets))
        self.reviews: list[Mapper] = []
        self.venues: list[Mapper] = []
        self.notes: list[str] = []

    def settle(self) -> None:
        """If it has to ask, `reviews` still has all that is known."""
        mapping.check_choices(self.sheets)
        for mapper in self.mappers:
            mapper.map_reviews()
        if not (with_text := [mapper for mapper in self.mappers if mapper.found.get("text")]):
            doubt = (
                max(mapper.doubt for mapper in self.mappers)
                or "No 'text' column, and none that holds sentences."
            )
            question = f"{doubt} Which column is the reviews' text, if any is?"
            raise ColumnQuestion(question, field="text", columns=mapping.columns_of(self.sheets))
        enough = min(max(map(_evidence, with_text)), 2)
        self.reviews = [mapper for mapper in with_text if _evidence(mapper) >= enough]
        ignored = []
        for mapper in self.mappers:
            if mapper not in self.reviews:
                mapper.map_venues()
                keyed = "venue_id" in mapper.found or list(mapper.shapes) == ["venue_name"]
                if keyed and mapper.found.keys() & {"venue_name", "category"}:
                    self.venues.append(mapper)
                else:
                    ignored += mapper.sheet.files
        self.notes += [f"Found no reviews in {listed(ignored, 10)}."] if ignored else []
        self._ask_about_venues()

    def _ask_about_venues(self) -> None:
        """Rather than pool reviews that may be of several."""
        options = self.sheets[0].intake.wanted.options
        # A field is in `found` also where the answer was "none".
        unplaced = [one for one in self.reviews if not one.found.keys() & _KEYS]
        if options.venue or options.columns.keys() & _KEYS or not unplaced:
            return
        likely = [f"'{name}'" for mapper in unplaced for name in mapper.likely_venues()]
        likely = list(dict.fromkeys(likely))[:4]
        files = {file for mapper in unplaced for file in mapper.sheet.files}
        stems = {_PAGE_NUMBER.sub("", file) for file in files}
        part = "sheet" if unplaced[0].sheet.origin.unit == "row" else "file"
        if len(files) > 1 and (len(stems) > 1 or part == "sheet" or rank_as("hint", min(stems))):
            question = f"Is each {part} a venue? Then choose '{mapping.FILE_NAME}' as its name."
            question += f" Otherwise its column may be {' or '.join(likely)}." if likely else ""
        elif likely:
            question = f"Which column names the venue? It may be {' or '.join(likely)}."
        else:
            return
        question += " Choose none if these reviews are all of one venue."
        columns = mapping.columns_of([mapper.sheet for mapper in unplaced])
        raise ColumnQuestion(question, field="venue_name", columns=columns)

    def venue_columns(self, mapper: Mapper) -> dict[str, list[str]]:
        """Ids, names, categories and addresses, with the gaps filled from the lists of venues."""
        found = {field: self.names(mapper, field) for field in ("venue_id", *_DESCRIBED)}
        ids, names = found["venue_id"], found["venue_name"]
        if mapper.found.get("address") and any(names) and "venue_id" not in mapper.found:
            found["venue_id"] = branch_ids(names, found["address"])
        for listing in self.venues:
            keys, wanted = self.names(listing, "venue_id"), ids
            if "venue_id" not in listing.found:  # it describes the reviews in its own folder
                keys, wanted = _folders(listing.sheet), _folders(mapper.sheet)
            for field in listing.found.keys() & _DESCRIBED:
                known = dict(zip(keys, self.names(listing, field), strict=True)) | {"": ""}
                rows = zip(found[field], wanted, strict=True)
                found[field] = [own or known.get(key, "") for own, key in rows]
        return found

    def names(self, mapper: Mapper, field: str) -> list[str]:
        """The labels of a field that many rows share."""
        if not (column := mapper.found.get(field)):
            return [""] * len(mapper.sheet)
        cells = values.converted(self.labels(mapper, field), str)
        if field == "category" and plain(column).endswith("s"):
            return values.main_categories(cells)
        is_key = field in ("venue_name", "address") and not mapper.found.get("venue_id")
        return spelled_alike(cells) if is_key or field == "category" else cells

    def labels(self, mapper: Mapper, field: str) -> Iterable[str]:
        """A field's cells as they are meant, trimmed. Blank where no column holds it."""
        name = mapper.found.get(field, "")
        column, rank = mapping.cells_of(mapper.sheet, name), rank_as(field, name)
        cells: Iterable[str] = (column := column.trimmed())
        if not name or not field.endswith("_id"):
            return cells
        if column.holds("E+") or column.holds("#NAME?"):
            cells = self._undamaged(column, name)
        if field != "user_id" and rank is None and mapper.shape(field).mostly(values.RESOURCE):
            part = values.venue_in_resource if field == "venue_id" else values.review_in_resource
            return map(part, cells)
        if field == "user_id" and rank not in (0, 1):
            return map(values.somebody, cells)
        if rank != 0 and mapper.shape(field).mostly(_WITH_POINT):
            return (cell.removesuffix(".0") for cell in cells)
        return cells

    def _undamaged(self, ids: Column, name: str) -> Iterator[str]:
        """Ids that a spreadsheet rounded would merge different reviews, people or venues."""
        if damaged := list(filter(values.DAMAGED_ID.fullmatch, ids)):
            self.notes.append(
                f"Ignored {counted(len(damaged), 'id')} in '{name}' that a spreadsheet has "
                f"damaged, such as '{damaged[0]}'. Use the file as it was exported, if you have it."
            )
        return ("" if values.DAMAGED_ID.fullmatch(one) else one for one in ids)


def _folders(sheet: Sheet) -> list[str]:
    files = (origin.file for origin in sheet.origins)
    return values.converted(files, lambda file: file.rpartition("/")[0] + "/")


def _evidence(mapper: Mapper) -> int:
    """That a sheet holds reviews, and not questions, posts or notes. 2 is enough."""
    if not mapper.shape("text").filled:
        return 0
    name, file = mapper.found["text"], mapper.sheet.origin.file.rpartition("/")[2]
    said = mentions(f"{file} {name}".lower().replace("comment", "").replace(".", " "), "text")
    if said or "text" in mapping.chosen_columns(mapper.sheet):
        return 2
    if rank_as("text", name) in (None, WEAK_TEXT):
        dated = bool(mapper.found.keys() & {"user_id", "date"})
        return dated + ("stars" in mapper.found)
    return 2 if mapper.has_venue or "stars" in mapper.found else 1


def not_reviews(sheet: Sheet) -> dict[int, str]:
    """By row, what it is instead."""
    found: dict[int, str] = {}
    for _, name in mapping.candidates(sheet, "kind"):
        mark = _YES if plain(name).startswith("is") else _REPLY
        replies = compress(count(), map(mark.fullmatch, sheet.cells[name]))
        found |= dict.fromkeys(replies, "is an owner's reply")
    first = next(iter(sheet.cells.values()))
    if len(first) > 1 and first[-1].strip(" :").lower() in ("total", "totals"):
        found[len(sheet) - 1] = "is a row of totals"
    return found

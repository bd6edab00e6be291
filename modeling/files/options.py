"""What a user can say about a file, where the reader's own choice is wrong or it has to ask."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from modeling.common.errors import InputError
from modeling.common.phrasing import listed

DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first"}
RATING_SCALES = 5, 10, 20, 50, 100
MAX_LABEL_LENGTH = 500


@dataclass(frozen=True)
class ReadOptions:
    columns: Mapping[str, str] = field(default_factory=dict)  # field → column, or "" for none
    encoding: str = ""
    date_order: str = ""
    venue: str = ""  # the name of the venue, for reviews that have none
    rating_scale: int = 0  # the best rating
    # Like `columns`, but from an earlier file, so they count only where this one has them too.
    earlier_columns: Mapping[str, str] = field(default_factory=dict)
    earlier_header: Sequence[str] = ()  # all the columns of that file
    earlier_date_order: str = ""  # counts only where this file's dates show no order
    earlier_rating_scale: int = 0  # counts only where this file has the same columns

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise InputError(
                f"There is no encoding '{self.encoding}'. Try utf-8, utf-16 or windows-1252."
            ) from None
        if self.date_order and self.date_order not in DATE_ORDERS:
            raise InputError(f"The date order is dmy or mdy, not '{self.date_order}'.")
        if len(self.venue) > MAX_LABEL_LENGTH:
            raise InputError(f"The venue's name is longer than {MAX_LABEL_LENGTH} characters.")


AUTOMATIC = ReadOptions()


class ColumnQuestion(InputError):
    """The file can be read once the user has said which column holds a field."""

    def __init__(self, question: str, field: str, columns: list[str]) -> None:
        super().__init__(question, field, columns)
        self.question, self.field, self.columns = question, field, columns

    def __str__(self) -> str:
        names = [name[:60] for name in self.columns]
        return f"{self.question} Columns found: {listed(names, 60) or 'none'}."

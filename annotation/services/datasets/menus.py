"""The names of each venue's items."""

from collections.abc import Iterable

from annotation.models import Dataset, Menu, Venue
from modeling.files.files import Content
from modeling.files.items import Menus, clean_menu, read_menus
from modeling.files.options import AUTOMATIC, ReadOptions


def menus_of(dataset: Dataset) -> Menus:
    return dict(Menu.objects.filter(venue__dataset=dataset).values_list("venue__key", "lines"))


def _rows(dataset: Dataset, menus: Menus, *, proposed: bool) -> list[Menu]:
    venues = dataset.venue_pks()
    return [Menu(venue_id=venues[key], lines=menus[key], proposed=proposed) for key in menus]


def import_menus(
    dataset: Dataset, content: Content, options: ReadOptions = AUTOMATIC
) -> tuple[int, list[str]]:
    """Replace the menus of the venues that the file names. Returns their number, and notes."""
    venues = set(dataset.current_venues().values_list("key", flat=True))
    menus, notes = read_menus(content, venues, options)
    Menu.objects.bulk_create(
        _rows(dataset, menus, proposed=False),
        update_conflicts=True,
        unique_fields=["venue"],
        update_fields=["lines", "proposed"],
    )
    return len(menus), notes


def save_proposed_menus(dataset: Dataset, menus: Menus) -> None:
    # A menu that the admin saved meanwhile wins.
    Menu.objects.bulk_create(_rows(dataset, menus, proposed=True), ignore_conflicts=True)


def set_menu(venue: Venue, lines: Iterable[str]) -> Menu:
    changes = {"lines": clean_menu(lines), "proposed": False}
    return Menu.objects.update_or_create(venue=venue, defaults=changes)[0]

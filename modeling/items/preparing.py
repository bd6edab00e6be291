"""From reviews, and menus if there are any, to what item schemes are given."""

from collections.abc import Sequence

from modeling.common.errors import InputError
from modeling.common.phrasing import counted
from modeling.common.progress import Progress, ignore_progress
from modeling.common.settings import ItemSettings
from modeling.files.items import Menus
from modeling.files.reviews import Review
from modeling.items.base import ItemContext
from modeling.items.linking import link_items, menu_items
from modeling.items.proposals import propose_menus
from modeling.reader.reading import Reader


def prepare_items(
    reviews: Sequence[Review],
    menus: Menus,
    settings: ItemSettings,
    reader: Reader,
    on_progress: Progress = ignore_progress,
) -> tuple[ItemContext, Menus, list[str]]:
    """The context, any menus that had to be proposed, and notes for the user."""
    proposing = not menus and not any(review.item for review in reviews)
    half = 0.5 if proposing else 0
    proposed: Menus = {}
    notes = []
    if proposing:
        found = propose_menus(reviews, reader, lambda step, share: on_progress(step, half * share))
        proposed = {venue_id: names for venue_id, names in found.items() if names}
        notes.append(
            "With no menu and no item column, the names were proposed from the reviews. Check them."
        )
    venues = link_items(
        reviews,
        menus or proposed,
        reader,
        lambda step, share: on_progress(step, half + (1 - half) * share),
    )
    if not venues:
        raise InputError("There are no items to rank. Give a menu.")
    items = (menu_items(menus[venue_id]).items() for venue_id in sorted(menus))
    if merged := [(line, item) for lines in items for line, item in lines if line != item]:
        line, item = merged[0]
        count = counted(len(merged), "menu line")
        notes.append(f"Merged {count} with other sizes or variants: '{line}' counts as '{item}'.")
    if without := len({review.venue_id for review in reviews}) - len(venues):
        notes.append(f"Left out {counted(without, 'venue')} with no items.")
    return ItemContext(venues, settings, on_progress, reader), proposed, notes

"""From reviews, and menus if there are any, to what item schemes are given."""

from collections.abc import Sequence

from modeling.errors import InputError
from modeling.files.items import Menus
from modeling.files.reviews import Review
from modeling.items.base import ItemContext
from modeling.phrasing import counted
from modeling.progress import Progress
from modeling.settings import ItemSettings


def prepare_items(
    reviews: Sequence[Review], menus: Menus, settings: ItemSettings, on_progress: Progress
) -> tuple[ItemContext, Menus, list[str]]:
    """The context, any menus that had to be proposed, and notes for the user."""
    # Imported late, because web processes never look for mentions.
    from modeling.items.linking import link_items, menu_items
    from modeling.items.proposals import propose_menus

    proposed: Menus = {}
    notes = []
    if not menus and not any(review.item for review in reviews):
        proposed = {v: names for v, names in propose_menus(reviews, on_progress).items() if names}
        notes.append(
            "With no menu and no item column, the names were proposed from the reviews' own "
            "phrases. Check them."
        )
    venues = link_items(reviews, menus or proposed, on_progress)
    if not venues:
        raise InputError("There are no items to rank. Give a menu.")
    items = (menu_items(menus[venue_id]).items() for venue_id in sorted(menus))
    if merged := [(line, item) for lines in items for line, item in lines if line != item]:
        line, item = merged[0]
        count = counted(len(merged), "menu line")
        notes.append(f"Merged {count} with other sizes or variants: '{line}' counts as '{item}'.")
    if without := len({review.venue_id for review in reviews}) - len(venues):
        notes.append(f"Left out {counted(without, 'venue')} with no items.")
    return ItemContext(venues, settings, on_progress), proposed, notes

from collections import Counter
from typing import Any

from django.db import migrations

POOLED = "all", "(no venue)"


def describe_venues(venues: Any, imports: list[Any]) -> None:
    """Earlier releases kept an address only as the end of an id that they made from the name."""
    with_ids = {source.pk for source in imports if "venue_id" in source.mapping}
    names = Counter(name.casefold() for name in venues.values_list("name", flat=True))
    changed = []
    for venue in venues.iterator():
        made = venue.named and (venue.added_by_id or imports[0].pk) not in with_ids
        if made and venue.key.startswith(f"{venue.name}, "):
            venue.address = venue.key.removeprefix(f"{venue.name}, ")
            venue.is_branch = names[venue.name.casefold()] > 1
        if venue.address or venue.key in POOLED or (venue.named and venue.key == venue.name):
            venue.has_id = False
            changed.append(venue)
    venues.bulk_update(changed, ["address", "is_branch", "has_id"], batch_size=100)


def fill(apps: Any, schema_editor: Any) -> None:
    for dataset in apps.get_model("annotation", "Dataset").objects.filter(published=True):
        imports, venues = list(dataset.imports.filter(published=True)), dataset.venues.all()
        describe_venues(venues, imports)
        options = dict(dataset.uploads.values_list("result", "options"))
        review_count, venue_count, date_order = 0, 0, ""
        for source in imports:
            added_by = None if source == imports[0] else source
            source.created_venue_count = venues.filter(added_by=added_by).count()
            reached = source.reviews.values("venue").distinct().count()
            source.matched_venue_count = max(reached - source.created_venue_count, 0)
            source.review_count = review_count = review_count + source.imported_count
            source.venue_count = venue_count = venue_count + source.created_venue_count
            date_order = options.get(source.pk, {}).get("date_order") or date_order
            source.date_order, source.language_warning = date_order, dataset.language_warning
            source.save()


class Migration(migrations.Migration):
    dependencies = [("annotation", "0013_venue_identity_and_versions")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]

"""Times every job, command, page and API route on a workspace of a chosen size.

python -m benchmarks.interfaces [REVIEWS] [--copies 10] [--huge-venue 50000] [--keep FOLDER]

Without REVIEWS it uses the demo's. Jobs fill the workspace, so they are timed only where there is
none yet. Three studies get up to 100,000 simulated votes each: 16 annotators on some 6,000 pairs,
and 2,000 on some 100,000 pairs and on 90.
"""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack
from pathlib import Path

import django

from benchmarks.workload import VOTES, Jobs, time_commands, time_demo, write_reviews
from tests.support.product import Product
from tests.support.samples import DEMO_FILE
from tests.support.servers import postgres

PARTS = "pages", "downloads", "commands", "demo", "deletion"


def fill(product: Product, options: Namespace) -> None:
    from annotation.models import Study
    from benchmarks.routes import admin_client
    from tests.support.simulated_votes import add_votes

    sizes = {"copies": options.copies, "huge_venue": options.huge_venue}
    write_reviews(options.reviews, product.folder / "reviews.csv", **sizes)
    try:
        product.start("serve")
        jobs = Jobs(product)
        jobs.fill()
        for pk, annotators in ((1, 16), (2, 2000), (3, 2000)):
            add_votes(Study.objects.get(pk=pk), annotators=annotators, votes=VOTES)
        votes = admin_client().get("/api/v1/studies/1/votes.csv").getvalue()
        (product.folder / "votes.csv").write_bytes(votes)
        jobs.learn()
    finally:
        product.stop()


def main(options: Namespace, stack: ExitStack) -> None:
    folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
    folder.mkdir(parents=True, exist_ok=True)
    url = stack.enter_context(postgres()) if options.postgres else options.database_url
    product = Product(folder.resolve(), DATABASE_URL=url, REDIS_URL="")
    product.environment["PYTHONPATH"] = str(Path(__file__).resolve().parent.parent)
    os.environ.update(product.environment, DJANGO_SETTINGS_MODULE="samr_platform.settings")
    django.setup()

    from django.core.management import call_command

    from annotation.models import Dataset
    from benchmarks.routes import time_deletion, time_downloads, time_pages

    call_command("migrate", verbosity=0)
    if not Dataset.objects.exists():
        fill(product, options)
    dataset = Dataset.objects.get()
    print(f"{dataset.review_count:,} reviews of {dataset.venue_count:,} venues")
    if "commands" in options.time:
        time_commands(product)
    if "demo" in options.time:
        time_demo(Path(stack.enter_context(tempfile.TemporaryDirectory())))
    if "pages" in options.time:
        time_pages(options.match, options.slowest)
    if "downloads" in options.time:
        time_downloads(options.match, options.slowest)
    if "deletion" in options.time:
        time_deletion(dataset)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("reviews", nargs="?", type=Path, default=DEMO_FILE, help=".csv or .csv.gz")
    parser.add_argument("--copies", type=int, default=1)
    parser.add_argument("--huge-venue", type=int, default=0, help="Add a venue of this many.")
    parser.add_argument("--keep", type=Path, help="Keep the workspace here, or use it again.")
    parser.add_argument("--postgres", action="store_true", help="Start a throwaway server.")
    parser.add_argument("--database-url", default="", help="Use this database, and fill it.")
    parser.add_argument(
        "--time",
        nargs="*",
        choices=PARTS,
        default=PARTS[:3],
        help="Deletion empties the workspace.",
    )
    parser.add_argument("--match", default="", help="Only addresses that match this pattern.")
    parser.add_argument("--slowest", type=int, default=20, help="How many pages to list.")
    with ExitStack() as resources:
        main(parser.parse_args(), resources)

"""Invented venues with a past, for tests of findings. The real reader reads them."""

import html
import re
from datetime import date, timedelta
from itertools import cycle

from django.utils.html import strip_tags

from annotation.services.datasets.datasets import import_dataset
from annotation.services.owners.overviews import want_findings
from tests.support.samples import csv_bytes
from tests.support.steps import work
from tests.support.uploads import send

HEADER = ["venue_id", "review_id", "text", "date", "stars", "user_id"]
ROUTINE = [
    "Great food and friendly staff.",
    "The pizza was delicious.",
    "Lovely atmosphere and good coffee.",
    "Excellent service, we will be back.",
    "Tasty pasta and kind waiters.",
]
ROACH = "Nice tea. I found a <cockroach> in my soup. Bye."
VOMIT = "The chicken was spoiled and I was vomiting all night."
RIVAL = "=I prefer Marco's down the street, their pizza is much better and cheaper."
CLOSING = "Closed for renovations, and reopening in May under new ownership."
PRAISE = "The chef came out and cooked my late mother's recipe from a card I had brought."
LOUD = [
    "The music was far too loud to talk.",
    "Music so loud that we could not hear each other.",
    "The speakers were blasting and it was much too noisy.",
    "Way too loud, we had to shout over the music.",
    "Terribly noisy music, it gave me a headache.",
    "The loud music ruined our dinner.",
]


def past(venue, count=60):
    """Routine praise every few days, up to the end of February 2024."""
    days = (date(2024, 2, 28) - timedelta(days=3 * number) for number in range(count))
    return [(venue, text, day, 5) for day, text in zip(days, cycle(ROUTINE))]


def loud_march(venue):
    return [(venue, text, date(2024, 3, 16 + number), 2) for number, text in enumerate(LOUD)]


def file_of(rows, *, prefix="r", dated=True):
    """Each row is a venue, a text, a day and stars."""
    cells = [
        (venue, f"{prefix}{number}", text, day if dated else "", stars, f"writer-{prefix}{number}")
        for number, (venue, text, day, stars) in enumerate(rows)
    ]
    return csv_bytes(cells, HEADER)


def read_dataset(rows, **options):
    dataset = import_dataset(file_name="secret-project.csv", content=file_of(rows, **options))
    want_findings(dataset)
    work()
    return dataset


def add(dataset, rows, prefix="n", **options):
    upload = send(file_of(rows, prefix=prefix, **options), dataset)
    work()
    return upload.result


def section(page, name):
    return re.search(f'<section[^>]* id="{name}">(.*?)</section>', page, re.DOTALL)[1]


def listed(page):
    """The whole texts of its reviews."""
    texts = re.findall(r'<p class="text" dir="auto">(.*?)</p>', page)
    return [html.unescape(strip_tags(text)) for text in texts]

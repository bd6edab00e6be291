"""Invented reviews and votes for tests."""

import csv
import io
from pathlib import Path

import numpy as np

from modeling.files.reviews import Review

ROOT = Path(__file__).resolve().parents[2]
DEMO_FILE = ROOT / "annotation" / "demo" / "invented_reviews.csv"
PAPER_SCHEMES = ["samr-vt", "samr-v", "chi2", "yates", "tfidf", "random"]


def planted_reviews(seed=0, *, topics=3, venues=8, reviews=200, users=25, length=6):
    """Reviews with one planted topic each, which `stars` records."""
    random = np.random.default_rng(seed)
    mixes = random.dirichlet([0.7] * topics, venues)
    made = []
    for number in range(reviews):
        venue = number % venues
        topic = random.choice(topics, p=mixes[venue])
        words = [
            random.choice(
                [
                    f"topic{topic}word{random.integers(6)}",
                    f"venue{venue}dish",
                    f"common{random.integers(10)}",
                ],
                p=[0.6, 0.1, 0.3],
            )
            for _ in range(random.integers(length // 2, length * 2))
        ]
        user = f"u{random.integers(users)}" if random.random() < 0.8 else ""
        labels = f"r{number}", f"v{venue}", f"Venue {venue}", "Cafe", user, str(topic)
        made.append(Review(" ".join(words), *labels))
    return made


def python_blocks(page):
    text = (ROOT / "docs" / "researchers" / page).read_text()
    return [part.split("```")[0] for part in text.split("```python")[1:]]


def csv_bytes(rows, header=Review._fields, encoding="utf-8", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([header, *rows])
    return buffer.getvalue().encode(encoding)


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))

"""Something that several of the period's reviews raise, and earlier ones did not.

The candidates are drawn up blind to the period: around each complaint, the reviews nearest to it.
The best candidate is then set against the best under random periods of the same size.
"""

import numpy as np

from modeling.changes.charts import chart_of
from modeling.changes.exact import tail_chances
from modeling.changes.results import Finding
from modeling.changes.venue import Period, Venue
from modeling.changes.wording import shared_words
from modeling.reader.reading import likeness

LEVEL = 0.02
_PERMUTATIONS = 499
_FEWEST, _MOST = 3, 16  # reviews in a candidate
_MOST_COMPLAINTS = 1500
_ALIKE = 0.55


def find_themes(venue: Venue, period: Period) -> list[Finding]:
    period = period.among(venue.is_read)
    pooled, rows = period.now | period.before, venue.statements
    if min(period.now.sum(), period.before.sum()) < _FEWEST:
        return []
    said = np.flatnonzero(pooled[venue.review_of] & (rows["blame"] > -1))
    said = np.sort(said[np.argsort(-rows["blame"][said], kind="stable")[:_MOST_COMPLAINTS]])
    reviews, firsts = np.unique(venue.review_of[said], return_index=True)
    if period.now[reviews].sum() < _FEWEST:
        return []
    alike = likeness(rows["vector"][said], rows["vector"][said])
    nearness = np.maximum.reduceat(alike, firsts, axis=1)
    nearest = np.argsort(-nearness, axis=1, kind="stable")[:, :_MOST]
    allowed = np.take_along_axis(nearness, nearest, 1) >= _ALIKE
    allowed[:, : _FEWEST - 1] = False

    draws = np.tile(period.now[pooled], (1 + _PERMUTATIONS, 1))
    draws[1:] = np.random.default_rng(0).permuted(draws[1:], axis=1)
    drawn = np.ascontiguousarray(draws.T[(pooled.cumsum() - 1)[reviews]])
    tails = tail_chances(pooled.sum(), period.now.sum(), np.arange(1, nearest.shape[1] + 1))
    hits = np.zeros((len(said), len(draws)), np.uint8)
    best, chances = np.ones(len(draws)), np.ones(nearest.shape)
    for size in range(nearest.shape[1]):
        hits += drawn[nearest[:, size]]
        best = np.minimum(best, tails[size, hits[allowed[:, size]].max(axis=0, initial=0)])
        chances[:, size] = np.where(allowed[:, size], tails[size, hits[:, 0]], 1)

    findings, taken = [], np.zeros(len(venue), bool)
    for seed in np.argsort(chances.min(axis=1), kind="stable"):
        if (p_value := float((best <= chances[seed].min()).mean())) > LEVEL:
            break
        raising = np.zeros(len(venue), bool)
        raising[reviews[nearest[seed, : 1 + chances[seed].argmin()]]] = True
        own = raising & period.now
        if own.sum() < _FEWEST or 2 * (own & taken).sum() >= own.sum():
            continue
        taken |= own
        inside = own[venue.review_of[said]]
        quoted = venue.best_of_each(said[inside], alike[seed, inside])
        quotes = tuple(map(venue.quote, quoted))
        languages = rows["language"][quoted].tolist()
        words = shared_words([(q.text, one) for q, one in zip(quotes, languages, strict=True)])
        earlier, total, earlier_total = (
            int(mask.sum()) for mask in (raising & period.before, period.now, period.before)
        )
        findings.append(
            Finding(
                "theme",
                words[0] if words else "",
                ", ".join(words).capitalize() or quotes[0].text,
                "worse",
                f"{len(quotes)} of {total:,} reviews raise this, "
                f"against {earlier or 'none'} of the {earlier_total:,} before.",
                tuple(quote.review for quote in quotes),
                quotes,
                chart_of(venue, period, raising, "Reviews that raise it", "reviews"),
                earlier / earlier_total,
                len(quotes) / total,
                p_value,
            )
        )
    return findings

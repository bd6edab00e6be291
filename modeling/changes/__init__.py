"""What changed at a venue, against its own past. docs/researchers/changes.md has the method.

Reading is slow, and is done once for each review, in a worker. A record is bytes. It depends on its
text alone, and can be kept for as long as `RECORD_FORMAT` stays the same.

    records = read_records(texts, reader, on_progress)          # reading.py

Finding is quick and deterministic, and needs no network of the reader's.

    venue = Venue(ReadReview(id, text, record, day, stars) for ...)     # venue.py
    period = Period.between(venue, since, until)    # or Period.of(venue, ids), or two masks
    find_changes(venue, period)         # findings.py: incidents, themes, aspects and stars
    good_news(venue, period.now)        # highlights.py: striking praise
    without_repeats(venue, quotes)      # highlights.py: for a list of unexpected reviews
    aspect_standings(venue, among)      # aspects.py: praise and complaints, with a verdict

Themes that cross venues need only a few bytes from each, which can be kept with its findings.

    concerns = concerns_of(venue, period)                       # shared.py
    shared_themes({venue_id: concerns, ...})

`results.py` has the types that come back. They are frozen, hold plain values only, and name
reviews by the ids that were given. `table.py` goes from a file's reviews to a row for each finding.
"""

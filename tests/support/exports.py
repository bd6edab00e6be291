"""Invented reviews, in the shapes that real tools export."""

import io
import json
import zipfile
from datetime import UTC, datetime
from typing import NamedTuple

from tests.support.samples import csv_bytes


class Said(NamedTuple):
    id: str
    place: str
    venue: str
    user: str
    text: str
    stars: int
    day: str

    @property
    def epoch(self):
        return int(datetime.fromisoformat(self.day).replace(tzinfo=UTC).timestamp())

    @property
    def author(self):
        return f"Person {self.user[-1]}"


# Two branches share a name, and the users' ids have 21 digits.
SAID = [
    Said(f"rev-{n}", place, venue, f"10812345678901234567{n}", text, n % 5 + 1, f"2024-03-{n + 11}")
    for n, (place, venue, text) in enumerate(
        [
            ("00417", "Café Noël", "The soup was cold, twice.\nNobody came to ask."),
            ("00417", "Café Noël", "Lovely terrace 🙂"),
            ("00417", "Café Noël", "NA"),
            ("00933", "Deli", "Best rye bread in town"),
            ("00933", "Deli", "The queue was out of the door"),
            ("00934", "Deli", "とても美味しい"),
            ("00934", "Deli", "They forgot my order"),
        ]
    )
]
PLACES = {said.place: said.venue for said in SAID}
REPLY = "Thank you for your kind review, and we hope to see you again soon."


def at(place):
    return [said for said in SAID if said.place == place]


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xlsx_bytes(sheets):
    from openpyxl import Workbook

    workbook, buffer = Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(list(row))
    workbook.save(buffer)
    return buffer.getvalue()


def xls_bytes(rows):
    import xlwt

    workbook, buffer = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("Data")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    workbook.save(buffer)
    return buffer.getvalue()


def ods_bytes(rows):
    from odf import opendocument, table, text

    workbook, buffer = opendocument.OpenDocumentSpreadsheet(), io.BytesIO()
    workbook.spreadsheet.addElement(sheet := table.Table(name="Data"))
    for row in rows:
        sheet.addElement(cells := table.TableRow())
        for value in row:
            cells.addElement(cell := table.TableCell(valuetype="string"))
            for line in value.split("\n"):
                cell.addElement(text.P(text=line))
    workbook.write(buffer)
    return buffer.getvalue()


def parquet_bytes(records):
    import pyarrow
    from pyarrow import parquet

    buffer = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(records), buffer)
    return buffer.getvalue()


def as_json(value):
    return json.dumps(value, indent=1).encode()


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def as_csv(records):
    """Nested fields get columns such as user/name and reviews/0/text, as Apify writes them."""

    def flat(value, path=""):
        if not isinstance(value, dict | list):
            return {path[1:]: value}
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, one in members for k, v in flat(one, f"{path}/{key}").items()}

    rows = [flat(record) for record in records]
    names = sorted({name for row in rows for name in row})
    return csv_bytes([[row.get(name) for name in names] for row in rows], names)


def _takeout(venue_file):
    def review(s):
        return {
            "reviewer": {"displayName": s.author},
            "starRating": ["ONE", "TWO", "THREE", "FOUR", "FIVE"][s.stars - 1],
            "comment": s.text,
            "createTime": f"{s.day}T09:56:15.764185Z",
            "updateTime": "2025-01-01T09:56:15Z",
            "reviewReply": {"comment": REPLY, "updateTime": "2025-01-01T09:56:15Z"},
            "name": f"accounts/1/locations/{s.place}/reviews/{s.id}",
        }

    files = {"Takeout/archive_browser.html": b"<html>"}
    for place, name in PLACES.items():
        folder = f"Takeout/Google Business Profile/account-1/location-{place}"
        first, *others = map(review, at(place))
        silent = {"starRating": "TWO", "name": f"accounts/1/locations/{place}/reviews/silent"}
        location = {
            "name": f"locations/{place}",
            "title": name,
            "categories": {"primaryCategory": {"name": "gcid:cafe", "displayName": "Cafe"}},
            "profile": {"description": "A family business since 1990"},
        }
        datum = {"listingName": {"text": name}}
        attributes = [{"values": [{"datum": {"phone": "1"}}]}, {"values": [{"datum": datum}]}]
        question = {"name": f"locations/{place}/questions/1", "text": "Is there parking?"}
        files |= {
            f"{folder}/{venue_file}": as_json(
                location if venue_file == "data.json" else {"attributes": attributes}
            ),
            f"{folder}/reviews.json": as_json({"reviews": [first]}),
            f"{folder}/reviews-ABHRLXUfF3x9{place}.json": as_json({"reviews": others}),
            f"{folder}/reviews-ABHRLXZZk2q7{place}.json": as_json({"reviews": [silent]}),
            f"{folder}/questions.json": as_json({"questions": [question]}),
            f"{folder}/empty.json": b"{}",
        }
    return zip_bytes(files)


def _outscraper_place(place):
    return {
        "query": "cafes, Leeds",
        "name": PLACES[place],
        "google_id": f"0x48:0x{place}",
        "place_id": place,
        "full_address": f"{place} High Street",
        "category": "Cafe",
        "description": "A cosy place for breakfast",
        "rating": 4.3,
        "reviews": 120,
    }


def _outscraper_review(s):
    return {
        "reviews_id": f"-77{s.place}",
        "review_id": s.id,
        "author_title": s.author,
        "author_id": s.user,
        "review_text": s.text,
        "owner_answer": REPLY,
        "owner_answer_timestamp": 1735700000,
        "review_rating": s.stars,
        "review_timestamp": s.epoch,
        "review_datetime_utc": f"03/{s.day[-2:]}/2024 10:00:00",
    }


def _serpapi(place):
    return {
        "search_metadata": {"id": "6571", "status": "Success", "created_at": "2025-01-01"},
        "search_parameters": {"engine": "google_maps_reviews", "data_id": place},
        "place_info": {"title": PLACES[place], "rating": 4.3, "reviews": 120, "type": "Cafe"},
        "topics": [{"keyword": "soup", "mentions": 9, "id": "/m/1"}],
        "reviews": [
            {
                "rating": float(s.stars),
                "date": "a month ago",
                "iso_date": f"{s.day}T10:00:00Z",
                "iso_date_of_last_edit": "2025-01-01T10:00:00Z",
                "review_id": s.id,
                "user": {"name": s.author, "contributor_id": s.user, "reviews": 4},
                "snippet": s.text,
                "response": {"date": "a week ago", "snippet": REPLY},
            }
            for s in at(place)
        ],
    }


def _places_old(place):
    reviews = [
        {
            "author_name": s.author,
            "rating": s.stars,
            "relative_time_description": "a month ago",
            "text": s.text,
            "time": s.epoch,
        }
        for s in at(place)
    ]
    result = {"name": PLACES[place], "place_id": place, "rating": 4.3, "reviews": reviews}
    return {"html_attributions": [], "result": result | {"types": ["food", "Cafe"]}, "status": "OK"}


def _places_new(place):
    return {
        "name": f"places/{place}",
        "id": place,
        "rating": 4.3,
        "displayName": {"text": PLACES[place], "languageCode": "en"},
        "editorialSummary": {"text": "A cosy place for breakfast"},
        "primaryType": "Cafe",
        "reviews": [
            {
                "name": f"places/{place}/reviews/{s.id}",
                "relativePublishTimeDescription": "a month ago",
                "rating": s.stars,
                "text": {"text": s.text, "languageCode": "en"},
                "originalText": {
                    "text": f"Im Original etwas ganz anderes, und viel länger: {s.id}"
                },
                "authorAttribution": {
                    "displayName": s.author,
                    "uri": f"https://a.example/{s.user}",
                },
                "publishTime": f"{s.day}T10:00:00Z",
            }
            for s in at(place)
        ],
    }


def _apify_review(s):
    return {
        "name": s.author,
        "text": s.text,
        "textTranslated": None,
        "publishAt": "a month ago",
        "publishedAtDate": f"{s.day}T10:00:00.000Z",
        "reviewId": s.id,
        "reviewerId": s.user,
        "stars": s.stars,
        "rating": None,
        "responseFromOwnerText": REPLY,
    }


def _apify_place(place):
    return {"title": PLACES[place], "placeId": place, "totalScore": 4.3, "categoryName": "Cafe"}


def _apify_tripadvisor(s):
    return {
        "id": f"93{s.id[-1]}",
        "title": f"Headline {s.id}",
        "locationId": s.place,
        "publishedDate": s.day,
        "travelDate": "2024-02",
        "helpfulVotes": 0,
        "roomTip": "Ask for a table by the window if you can.",
        "rating": s.stars,
        "text": s.text,
        "user": {"userId": s.user, "name": s.author, "userLocation": {"id": 9, "name": "Oslo"}},
        "ownerResponse": {"id": "5", "text": REPLY, "publishedDate": "2025-01-01"},
        "subratings": [{"name": "Value", "value": 1}],
        "placeInfo": {"id": s.place, "name": s.venue, "rating": 4.5},
    }


def _trustpilot(place):
    reviews = [
        {
            "id": s.id,
            "text": s.text,
            "rating": s.stars,
            "title": "Good",
            "likes": 0,
            "dates": {"experiencedDate": "2024-02-01T00:00:00.000Z", "publishedDate": s.day},
            "consumer": {"id": s.user, "displayName": s.author, "numberOfReviews": 3},
            "reply": {"message": REPLY, "publishedDate": "2025-01-01T10:00:00.000Z"},
            "consumersReviewCountOnSameDomain": 1,
            "location": None,
        }
        for s in at(place)
    ]
    return {"businessUnit": {"id": place, "displayName": PLACES[place]}, "reviews": reviews}


def _foursquare_venue(place):
    tips = [
        {"id": s.id, "createdAt": s.epoch, "text": s.text, "type": "user", "user": {"id": s.user}}
        for s in at(place)
    ]
    venue = {
        "id": place,
        "name": PLACES[place],
        "categories": [{"id": "4b", "name": "Cafe"}],
        "rating": 8.7,
        "tips": {"count": 9, "groups": [{"type": "others", "name": "All tips", "items": tips}]},
        "listed": {"groups": [{"items": [{"name": "My list", "description": "Places to go"}]}]},
    }
    return {"meta": {"code": 200}, "response": {"venue": venue}}


def _yelp():
    reviews = [
        {"review_id": s.id, "user_id": s.user, "business_id": s.place, "stars": float(s.stars)}
        | {"text": s.text, "date": f"{s.day} 10:00:00"}
        for s in SAID
    ]
    businesses = [
        {"business_id": place, "name": name, "stars": 4.5, "review_count": 9, "hours": None}
        | {"categories": f"Restaurants, Tag {place}, Cafe", "attributes": {"WiFi": "free"}}
        for place, name in PLACES.items()
    ]
    return zip_bytes(
        {
            "yelp_academic_dataset_review.json": as_lines(reviews),
            "yelp_academic_dataset_business.json": as_lines(businesses),
            "yelp_academic_dataset_user.json": as_lines([{"user_id": "u", "name": "Ann"}] * 2),
            "README.txt": b"Thank you for downloading these files, and read the terms first.\n",
        }
    )


def _table(header, row):
    return csv_bytes(map(row, SAID), header.split(","))


def _scraper_cell(place):
    reviews = [
        {"Name": s.author, "Rating": s.stars, "Description": s.text, "When": s.day}
        for s in at(place)
    ]
    return {
        "title": PLACES[place],
        "cid": place,
        "category": "Cafe",
        "review_rating": 4.3,
        "descriptions": "A cosy place",
        "user_reviews": json.dumps(reviews),
    }


_OUTSCRAPER = [_outscraper_place(s.place) | _outscraper_review(s) for s in SAID]
_APIFY = [_apify_place(s.place) | _apify_review(s) for s in SAID]
_APIFY_PLACES = [_apify_place(p) | {"reviews": list(map(_apify_review, at(p)))} for p in PLACES]

# Each holds all of SAID, with its venues' ids and names, its authors and its days.
EXPORTS = {
    "takeout": _takeout("data.json"),
    "takeout with additional data": _takeout("additionalData.json"),
    "outscraper csv": as_csv(_OUTSCRAPER),
    "outscraper xlsx": xlsx_bytes({"1": [_OUTSCRAPER[0], *(r.values() for r in _OUTSCRAPER)]}),
    "outscraper api": as_json(
        {
            "id": "request-1",
            "status": "Success",
            "data": [
                _outscraper_place(p) | {"reviews_data": list(map(_outscraper_review, at(p)))}
                for p in PLACES
            ],
        }
    ),
    "serpapi": zip_bytes({f"{place}.json": as_json(_serpapi(place)) for place in PLACES}),
    "places api, old": as_lines(map(_places_old, PLACES)),
    "places api, new": as_json({"places": list(map(_places_new, PLACES))}),
    "places api, new, as parquet": parquet_bytes(list(map(_places_new, PLACES))),
    "apify maps": as_json(_APIFY),
    "apify maps csv": as_csv(_APIFY),
    "apify places": as_json(_APIFY_PLACES),
    "apify places csv": as_csv(_APIFY_PLACES),
    "apify tripadvisor": as_json(list(map(_apify_tripadvisor, SAID))),
    "apify tripadvisor csv": as_csv(map(_apify_tripadvisor, SAID)),
    "reviews as json in a cell": as_csv(map(_scraper_cell, PLACES)),
    "foursquare venues": as_json(list(map(_foursquare_venue, PLACES))),
    "yelp": _yelp(),
    "datafiniti": _table(
        "id,dateAdded,categories,name,reviews.date,reviews.rating,reviews.text,reviews.title,"
        "reviews.userCity,reviews.username",
        lambda s: [
            *(s.place, "2020-01-01", "Cafe,Food", s.venue, s.day, s.stars, s.text),
            *(s.id, "Oslo", s.author),
        ],
    ),
    "tripadvisor scraper": _table(
        ",Restaurant_ID,Restaurant_name,Rating_review,Title_review,Review_preview,Review_full,"
        "Date,City,author_id",
        lambda s: [
            *(s.id[-1], s.place, s.venue, f"ui_bubble_rating bubble_{s.stars}0", "Good"),
            *(s.text[:9], s.text, f"March {s.day[-2:]}, 2024", "Leeds", s.user),
        ],
    ),
    "bright data": _table(
        "url,place_id,place_name,review_id,reviewer_name,reviews_by_reviewer,review_rating,review,"
        "review_date,response_of_owner,response_date,place_general_rating,overall_place_riviews",
        lambda s: [
            *("https://a.example", s.place, s.venue, s.id, s.author, 7, s.stars, s.text, s.day),
            *(REPLY, "2025-01-01", 4.3, 120),
        ],
    ),
    "typed in german": _table(
        "Filiale Code,Filiale,Autor,Bewertung,Kommentar,Datum",
        lambda s: [s.place, s.venue, s.author, f"{s.stars},0", s.text, f"{s.day[-2:]}.03.2024"],
    ),
    "trustpilot csv": _table(
        "Review Id,Review Created (UTC),Review Consumer User Id,Review Username,Review Title,"
        "Review Content,Review Stars,Source Of Review,Business Reply Date (UTC),Domain URL,"
        "Location Name,Location ID",
        lambda s: [
            *(s.id, f"{s.day} 10:00:00", s.user, s.author, "Good", s.text, s.stars),
            *("Organic", "2025-01-01 10:00:00", "a.example", s.venue, s.place),
        ],
    ),
    "trustpilot pages": as_json(list(map(_trustpilot, PLACES))),
    "booking": _table(
        "hotelId,hotelName,userName,rating,reviewTitle,likedText,dislikedText,reviewDate",
        lambda s: [
            *(s.place, s.venue, s.author, s.stars, "Good"),
            *[*s.text.split("\n"), ""][:2],
            s.day,
        ],
    ),
    "a workbook with a sheet of venues": xlsx_bytes(
        {
            "Notes": [["Comment"], ["Exported by hand"]],
            "Venues": [
                ["ID", "Name", "Description"],
                *([*p, f"At {p[0]}"] for p in PLACES.items()),
            ],
            "Data": [
                ["Store ID", "Customer", "Feedback", "Stars", "Date"],
                *(
                    [s.place, s.author, s.text, "★" * s.stars, datetime.fromisoformat(s.day)]
                    for s in SAID
                ),
            ],
        }
    ),
}

"""Invented rows, under names that the reader has never heard of."""

import json
from datetime import date

import pytest
from babel import Locale
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.files.dates import days_of
from modeling.files.options import ColumnQuestion, ReadOptions
from modeling.files.reviews import read_reviews
from modeling.files.values import plain_text
from tests.support.exports import as_json, xlsx_bytes, zip_bytes
from tests.support.samples import ROOT, csv_bytes

SENTENCES = {
    "English": ["The lift was out of order all week.", "Quiet rooms and a fair price", "Fine"],
    "German": ["Die Suppe war leider kalt.", "Sehr freundliches Personal im Laden", "Gut"],
    "Russian": ["Ждали заказ почти 2 часа.", "Очень уютный зал и вкусный чай", "Хорошо"],
    "Arabic": ["الطعام كان باردا والخدمة بطيئة", "مكان هادئ ونظيف جدا", "جيد"],
    "Hindi": ["खाना बहुत अच्छा था और सेवा तेज़", "कमरा साफ़ नहीं था", "ठीक"],
    "Chinese": ["排队排了3个小时才进门。", "房间在5楼，电梯坏了2天", "不错"],
    "Japanese": ["駅から5分で、とても便利でした。", "朝食は7時からで種類が多い", "良い"],
    "Korean": ["음식이 정말 맛있고 직원이 친절해요", "주차 공간이 너무 좁아요", "좋아요"],
    "Thai": ["อาหารอร่อยมากแต่รอนาน2ชั่วโมง", "ห้องพักสะอาดและพนักงานเป็นกันเอง", "ดี"],
}
TEXTS = [*SENTENCES["English"], "They lost our booking twice.", "A kind porter found my keys."]
DAYS = [f"2024-03-{day}" for day in range(14, 19)]
LANGUAGES = "en de fr es pt it nl id tr pl cs hr hu ro sv fi lt ca vi ru uk el he ar hi th ja ko zh"
PEOPLE = ["Ann Lee", "Bo", "Cy Twombly Jr", "Di", "Ed van Dam"]


def read(**columns):
    return read_reviews(csv_bytes(zip(*columns.values(), strict=True), list(columns)))


@pytest.mark.parametrize("pages", [1, 6])
@pytest.mark.parametrize("name", ["Isi", "Q7", "content", "Response", "title"])
@pytest.mark.parametrize("language", SENTENCES)
def test_the_one_column_of_sentences_is_the_text(language, name, pages):
    texts = SENTENCES[language]
    rows = zip(PEOPLE, texts, ["https://a.example/a b c d"] * 3, DAYS, strict=False)

    parsed = read_reviews(csv_bytes([*rows] * pages, ["author", name, "x", "y"]))

    assert parsed.columns["text"] == texts


@settings(max_examples=30, derandomize=True)
@given(st.permutations(range(5)), st.booleans())
def test_neither_names_nor_order_matter(order, has_header):
    stars, titles = "45251", ["Bad", "Good", "So so", "Lost", "Kind"]
    columns = [[TEXTS, DAYS, stars, titles, ["en"] * 5][place] for place in order]
    header, *rows = [list("abcde")] * has_header + list(zip(*columns, strict=True))

    parsed = read_reviews(csv_bytes(rows, header))

    assert (parsed.columns["text"], parsed.days) == (TEXTS, DAYS)
    assert parsed.columns["stars"] == list(stars)


def test_a_page_that_comes_again_is_a_duplicate_even_with_no_authors():
    page = [*TEXTS[:2], *TEXTS[3:]]

    assert read(said=page * 3).columns["text"] == page
    assert len(read(said=[*page, page[0], "Fine", "Fine"])) == 7


def test_records_under_unknown_names_are_read_too():
    records = [{"isi": text, "tgl": day} for text, day in zip(TEXTS, DAYS, strict=True)]

    for content in (records, {"status": "ok", "hasil": records}):
        parsed = read_reviews(as_json(content))
        assert (parsed.columns["text"], parsed.days) == (TEXTS, DAYS)


def test_a_headline_a_verdict_a_reply_and_a_description_are_not_the_text():
    replies = [f"Thank you so much for taking the time to write to us, {one}." for one in PEOPLE]
    parsed = read(
        feedback=["positive", "negative", "positive", "negative", "positive"],
        description=["A family hotel by the sea, with a pool and a garden."] * 5,
        headline=[f"A stay to remember, part {one}" for one in "abcde"],
        Antwort=replies,
        said=TEXTS,
    )

    assert parsed.mapping["text"] == "said"


def test_two_columns_of_sentences_are_a_question():
    with pytest.raises(ColumnQuestion, match="Both 'a' and 'b' could be the text"):
        read(a=TEXTS, b=TEXTS[::-1])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", DAYS),
        ("x", [f"Avis écrit le {day} mars 2024" for day in range(14, 19)]),
        ("x", [f"Reviewed in Canada on March {day}, 2024" for day in range(14, 19)]),
        ("x", [f"发表于 2024年3月{day}日" for day in range(14, 19)]),
        ("x", [f"Thu Mar {day} 10:20:00 +0000 2024" for day in range(14, 19)]),
        ("x", [f"{day}-Mar-24" for day in range(14, 19)]),
        ("unixReviewTime", [1710410400 + 86400 * day for day in range(5)]),
    ],
)
def test_a_column_of_dates_is_used(name, cells):
    assert read(text=TEXTS, **{name: cells}).days == DAYS


@pytest.mark.parametrize("form", ["long", "medium", "full"])
@pytest.mark.parametrize("language", LANGUAGES.split())
def test_month_names_in_other_languages_count(language, form):
    days = [date(2024, month, 10 + month) for month in range(1, 13)]

    assert days_of([format_date(day, form, language) for day in days]) == list(map(str, days))


def test_the_month_names_are_those_of_cldr():
    for language, names in json.loads((ROOT / "modeling/files/months.json").read_bytes()).items():
        forms = Locale(language).months
        lists = [forms[use][width] for use in forms for width in ("wide", "abbreviated")]
        assert set(names.items()) <= {(name, n) for one in lists for n, name in one.items()}
        assert set(names.values()) == set(range(1, 13))


def test_what_looks_like_dates_or_ratings_and_is_not_used_is_named():
    parsed = read(
        text=TEXTS,
        scraped=DAYS,
        x=[1710410400 + day for day in range(5)],
        food="45251",
        service="55423",
        nights="12141",
        rating=["good", "good", "poor", "fair", "good"],
    )

    assert parsed.mapping == {"text": "text"}
    assert parsed.notes[1:] == [
        "Not used, but holding ratings: 'food', 'service', 'rating'.",
        "Not used, but holding dates: 'scraped', 'x'.",
    ]


def test_the_day_of_scraping_does_not_replace_a_vague_date():
    parsed = read(text=TEXTS, wann=[f"vor {n} Tagen" for n in range(5)], abgerufen=DAYS[:1] * 5)

    assert (parsed.mapping["date"], parsed.days) == ("wann", [None] * 5)


@pytest.mark.parametrize(
    ("name", "cells", "scale"),
    [
        ("x", "4 5 2 5 1", 5),
        ("x", "star-4 star-5 star-2 star-5 star-1", 5),
        ("x", "4星 5星 2星 5星 1星", 5),
        ("x", "8 10 4 10 2", 10),
        ("x", "allstar40 allstar50 allstar20 allstar50 allstar10", 50),
        ("rating", "8,0 10 4,0 10 1", 10),
        ("rating", "4/5 5/5 4/10 5/5 1/5", 5),
        ("rating", "4.0E+01 50 20 50 10", 50),
        ("note", "16 20 8 20 4", 20),
        ("my_score", "80 100 40 100 0", 100),
        ("rating", "80% 100% 40% 100% 20%", 100),
    ],
)
def test_ratings_become_stars_and_a_note_gives_the_scale(name, cells, scale):
    parsed = read(text=TEXTS, **{name: cells.split()})

    assert parsed.columns["stars"] == list("45251")
    assert (f"out of {scale}," in parsed.notes[0]) == (scale != 5)


def test_a_stated_scale_counts_even_if_all_ratings_are_low():
    assert read(text=TEXTS[:2], rating=["4/10", "5/10"]).columns["stars"] == ["2", "2.5"]


def test_one_mistyped_rating_does_not_change_the_scale():
    parsed = read(text=TEXTS, rating=["4", "5", "44", "5", "1"])

    assert parsed.columns["stars"] == ["4", "5", "", "5", "1"]
    assert "'44'" in parsed.notes[0]


@pytest.mark.parametrize("name", ["autor_id", "nama_reviewer", "用户名", "Client"])
def test_the_reviewer_is_found_under_other_names(name):
    assert read(text=TEXTS, **{name: PEOPLE}).columns["user_id"] == PEOPLE


@pytest.mark.parametrize("name", ["label", "Class", "target", "kelas"])
@pytest.mark.parametrize("classes", [("0", "4"), ("positif", "negatif"), ("__label__1", "neg")])
def test_a_class_label_is_no_venue_and_no_rating(name, classes):
    parsed = read(text=[f"a {n}" for n in range(20)], **{name: sorted(classes * 10)})

    assert parsed.mapping == {"text": "text"}


@pytest.mark.parametrize(
    "facts",
    [
        {"rating": ["4.3", "3.9", "4.0", "4.6", "3.2"]},
        {"phone": [f"555 010{n}" for n in range(5)]},
        {"review_count": "71234", "updated": DAYS},
        {"address": [f"{n} High Street" for n in range(5)]},
    ],
)
@pytest.mark.parametrize("name", ["description", "about"])
def test_a_list_of_businesses_is_no_file_of_reviews(name, facts):
    columns = {"name": ["Inn", "Pub", "Deli", "Spa", "Gym"], name: TEXTS, **facts}
    content = csv_bytes(zip(*columns.values(), strict=True), list(columns))

    with pytest.raises(ColumnQuestion, match="list of businesses"):
        read_reviews(content)
    assert len(read_reviews(content, ReadOptions({"text": name}))) == 5


def test_reviews_under_a_name_and_a_description_are_no_list_of_businesses():
    assert len(read(name=PEOPLE, description=TEXTS, rating="45251", date=DAYS)) == 5


@pytest.mark.parametrize("titles", [("North", "South"), ("Store 1", "Store 2"), ("No.1", "No.2")])
def test_a_sheet_for_each_venue_is_offered_first(titles):
    rows = [["said", "parking place"], *zip(TEXTS, ["free", "paid"] * 3, strict=False)]
    content = xlsx_bytes(dict.fromkeys(titles, rows))

    with pytest.raises(ColumnQuestion, match=r"^Is each sheet a venue\? Then choose '\(file name"):
        read_reviews(content)
    parsed = read_reviews(content, ReadOptions({"venue_name": "(file name)"}))
    assert parsed.columns["venue_name"] == sorted(titles * 5)


def test_a_readme_beside_the_reviews_is_not_read_as_more():
    reviews = csv_bytes(zip(TEXTS, DAYS, strict=True), ["isi", "tgl"])
    readme = b"These files were made for a course.\nDo not pass them on to anyone.\n"

    assert (
        read_reviews(zip_bytes({"a.csv": reviews, "README.txt": readme})).columns["text"] == TEXTS
    )


def test_scraped_text_becomes_plain_and_its_derived_id_stays():
    scraped = "Fish &amp; chips.\r<br/>It&#39;s &quot;OK&quot;<BR><br />&lt;br&gt; &#x1F642;"

    (review,) = read(text=[scraped]).reviews

    assert review.text == 'Fish & chips.\nIt\'s "OK"\n\n<br> 🙂'
    assert review.review_id == "r7f43953f27ce"


@pytest.mark.parametrize(
    "text",
    ["I <3 it", "<sigh> <b>no</b>", "B&B; R&D", "a < b > c", "?a=1&copy=2", "&notit;", "<brr>"],
)
def test_other_text_that_looks_like_markup_stays_as_typed(text):
    assert plain_text(text) == text


@pytest.mark.parametrize(
    "remarks",
    [
        ["Bagus", "mantap sekali", "sering error", "sangat membantu", "ok"],
        ["맛있어요", "배송이 빨라요", "직원이 친절해요", "별로예요", "가격이 비싸요"],
    ],
)
def test_remarks_too_short_for_sentences_are_still_the_text(remarks):
    assert read(a=PEOPLE, b=remarks, c="45251").columns["text"] == remarks
    header, *rows = zip("45251", remarks, strict=True)
    assert read_reviews(csv_bytes(rows, header)).columns["text"] == remarks


@pytest.mark.parametrize("form", ["03 {}, 2024", "24.03.{}.", "24/3/{}"])
def test_dates_with_spaces_or_a_short_year_first(form):
    assert read(text=TEXTS, x=[form.format(day) for day in range(14, 19)]).days == DAYS


def test_one_day_of_several_years_is_not_taken_for_a_year_first():
    assert days_of([f"14.03.{year}" for year in range(21, 25)])[0] == "2021-03-14"


@pytest.mark.parametrize(
    "cells",
    [
        [f"{stars} von 5" for stars in "45251"],
        [f"{stars},0 sur 5 bulles" for stars in "45251"],
        ["four", "five", "two", "five", "one"],
    ],
)
def test_ratings_in_words_need_no_name(cells):
    assert read(text=TEXTS, x=cells).columns["stars"] == list("45251")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", "80 95 41 100 20"),
        ("x", "8 0 7 10 9"),
        ("x", "5 5 5 5 5"),
        ("x", "20240314 20240315 20240316 20240317 20240318"),
        ("score", "0.81 0.99 0.4 0.97 0.2"),
    ],
)
def test_what_may_be_ratings_or_dates_is_named_but_not_guessed_at(name, cells):
    parsed = read(text=TEXTS, **{name: cells.split()})

    assert parsed.mapping == {"text": "text"}
    assert parsed.notes[-1].endswith(f": '{name}'.")


def test_a_reviewers_number_is_an_id_only_under_such_a_name():
    numbers = ["301", "415", "926", "535", "897"]

    assert read(text=TEXTS, id_utente=numbers).columns["user_id"] == numbers
    assert "user_id" not in read(text=TEXTS, user_friends=numbers).mapping


@pytest.mark.parametrize("name", ["name", "x"])
@pytest.mark.parametrize("classes", [("positive", "negative"), ("好评", "差评"), ("good", "bad")])
def test_a_class_is_known_by_its_words_too(name, classes):
    parsed = read(text=[f"a {n}" for n in range(20)], **{name: sorted(classes * 10)})

    assert parsed.mapping == {"text": "text"}


def test_venues_that_start_like_a_class_are_still_asked_about():
    with pytest.raises(ColumnQuestion, match="It may be 'x'"):
        read(text=[f"a {n}" for n in range(20)], x=["Neustadt"] * 10 + ["Postamt"] * 10)


@pytest.mark.parametrize(
    "header", [("Name", "Adresse", "Telefon", "Beschreibung"), ("店名", "地址", "电话", "简介")]
)
def test_a_list_of_businesses_in_another_language(header):
    rows = [(f"Shop {n}", f"Weg {n}", f"0555 010{n}", text) for n, text in enumerate(TEXTS)]

    with pytest.raises(ColumnQuestion, match="list of businesses"):
        read_reviews(csv_bytes(rows, header))
    one_shop = [(*rows[0][:3], text) for text in TEXTS]
    assert read_reviews(csv_bytes(one_shop, header)).columns["text"] == TEXTS


def test_a_directorys_verdicts_are_no_reviews():
    with pytest.raises(ColumnQuestion, match="list of businesses"):
        read(
            hotel=["Inn", "Pub", "Deli", "Spa", "Gym"],
            score=["8.3", "8.1", "7.9", "8.4", "7.7"],
            review=["Very good", "Very good", "Good", "Very good", "Good"],
            review_count="71234",
        )


@pytest.mark.parametrize("tag", ["</br>", "<br  />", '<br class="a b">'])
def test_line_breaks_as_pages_really_write_them(tag):
    assert plain_text(f"Good.{tag}Cheap.") == "Good.\nCheap."


@pytest.mark.parametrize("form", ["{} bintang", "{}.0分", "{} звезды", "{} ดาว"])
def test_stars_are_known_in_other_languages(form):
    assert read(text=TEXTS, x=[*map(form.format, "45251")]).columns["stars"] == list("45251")


@pytest.mark.parametrize(
    "first", [["0", "Wow... Loved this place"], ["Restaurant", "2024-03-14", TEXTS[0]]]
)
def test_a_first_review_is_not_lost_as_a_header(first):
    rows = [[*first[:-1], text] for text in TEXTS[1:]]

    assert read_reviews(csv_bytes(rows, first)).columns["text"] == [first[-1], *TEXTS[1:]]


def test_lines_of_text_keep_their_commas():
    lines = ["The soup arrived cold, but the bread was lovely.", *TEXTS]

    assert read_reviews("\n".join(lines).encode()).columns["text"] == lines


def test_titles_on_repeated_pages_are_no_venues():
    assert len(read(title=list("abcde") * 9, content=TEXTS * 9)) == 5


def test_long_numbers_in_runs_may_be_venues():
    with pytest.raises(ColumnQuestion, match="It may be 'x'"):
        read(text=[f"a {n}" for n in range(20)], x=["72572"] * 10 + ["72579"] * 10)


def test_a_first_review_of_several_lines_stays_whole_without_a_header():
    texts = ["The lift was out of order.\nSo we walked up.", *TEXTS[1:]]
    header, *rows = zip(DAYS, texts, strict=True)

    assert read_reviews(csv_bytes(rows, header)).columns["text"] == texts

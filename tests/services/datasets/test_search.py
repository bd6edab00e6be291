import pytest
from django.db import connection
from django.urls import reverse

from annotation.models import Import, Review, ReviewTerms
from annotation.services.datasets import search
from annotation.services.datasets.additions.merging import merge_venues
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.errors import ConflictError
from tests.support.samples import csv_bytes
from tests.support.uploads import send

COLUMNS = ["review_id", "venue_id", "text"]
TEXTS = {
    "dont": "I don't think I'll come back",
    "poison": "We got FOOD POISON here",
    "apart": "Good food, but poison ivy by the door",
    "french": "L’accueil et la crème brûlée, un chef-d'œuvre",
    "german": "Große Portionen",
    "russian": "Суп был холодный",
    "chinese": "汤里有一只蟑螂，服务很差",
    "japanese": "ラーメンの中にゴキブリがいた",
    "korean": "음식이 맛있어요",
    "signs": "100% NOT worth it OR near 🤮 wi-fi",
}
FINDS = {
    "don’t": "dont",
    "dont": "dont",
    "ill": "",
    "food poisoning": "poison apart",
    "“food poisoning”": "poison",
    '"food poisoning': "poison apart",
    "accueil CREME brulee oeuvre": "french",
    "grosse": "german",
    "ХОЛОДНАЯ": "russian",
    "蟑螂": "chinese",
    "螂蟑": "",
    "ｺﾞｷﾌﾞﾘ": "japanese",
    "コキフリ": "",
    "음식": "korean",
    "🤮": "signs",
    "Wi-Fi": "signs",
    "NOT OR NEAR": "signs",
    "food OR Portionen": "",
    "foo*": "",
    "terms:food": "",
    "!food & (poison | ivy')\\": "apart",
    "%": "",
    "§1": "",
}


def make(rows, name="a.csv"):
    return import_dataset(file_name=name, content=csv_bytes(rows, COLUMNS))


def found(api, text, **filters):
    answer = api.get("/api/v1/reviews/", {"search": text, **filters}).json()
    assert answer["count"] == len(answer["results"])
    return [row["review_id"] for row in answer["results"]]


@pytest.mark.parametrize("indexed", [True, False])
def test_a_search_finds_words_in_any_form_and_is_never_a_query(api, monkeypatch, indexed):
    monkeypatch.setattr(search, "_INDEXED_AT_ONCE", 100 * indexed)
    make([(key, "Deli", text) for key, text in TEXTS.items()])

    assert ReviewTerms.objects.exists() == indexed
    assert {text: " ".join(found(api, text)) for text in FINDS} == FINDS
    assert api.get("/api/v1/reviews/", {"search": "a" * 201}).status_code == 400


@pytest.mark.parametrize("most_listed", [0, 100])
def test_the_index_follows_additions_edits_merges_undoing_and_deleting(
    api, monkeypatch, most_listed
):
    monkeypatch.setattr(search, "MOST_LISTED", most_listed)
    dataset = make([("review-one", "Deli", "Cold soup"), ("review-two", "Bar", "Warm soup")])
    other = make([("elsewhere", "Deli", "No soup")])

    def soups(text="soup", **filters):
        return sorted(found(api, text, dataset=dataset.pk, **filters))

    send(
        csv_bytes([("review-one", "Deli", "Cold tea"), ("new", "Bar", "Soups!")], COLUMNS), dataset
    )
    assert (soups(), soups("tea")) == (["new", "review-two"], ["review-one"])
    undo_import(dataset.imports.last())
    assert (soups(), soups("tea")) == (["review-one", "review-two"], [])

    bar, deli = dataset.venues.order_by("key")
    assert len(search.find_reviews("soup", dataset, deli)) == 1
    merge_venues(dataset, [(bar, deli)])
    assert soups() == soups(venue_id="Deli") == ["review-one", "review-two"]
    assert len(search.find_reviews("soup", dataset, deli)) == 2

    delete_dataset(dataset)
    assert list(search.find_reviews("soup", None)) == [other.venues.get().reviews.get().pk]
    assert ReviewTerms.objects.count() == 1


def test_a_large_import_is_indexed_once_by_workers_that_stop_and_overlap(api, monkeypatch):
    monkeypatch.setattr(search, "_INDEXED_AT_ONCE", 5)
    monkeypatch.setattr(search, "_BATCH_ROWS", 10)
    make([(f"r{n}", "Deli", f"Soup number {n}") for n in range(30)])
    stale, insert = Import.objects.get(), search.insert_rows

    def die_half_way(*args, **options):
        if ReviewTerms.objects.count() > 10:
            raise SystemExit
        insert(*args, **options)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(search, "insert_rows", die_half_way)
        search.index_waiting_reviews()
    assert (ReviewTerms.objects.count(), len(found(api, "soup"))) == (11, 30)

    with pytest.raises(ConflictError):
        search._index(stale, search.transaction.atomic)
    search.index_waiting_reviews()
    assert (ReviewTerms.objects.count(), len(found(api, "soup"))) == (30, 30)
    assert Import.objects.get().unindexed_after is None


def test_the_longest_review_is_found_by_its_last_word(api):
    make([("long", "Deli", "".join(map(chr, range(0x4E00, 0x9000))) * 2 + " cockroach")])

    assert found(api, "cockroach") == ["long"]


def test_venue_names_ignore_case_accents_and_curly_quotes(api, admin):
    names = "Café Zoë", "Cafe Nero", "Joe’s Trattoria", "Moe's", "100% Bar", "寿司屋"
    dataset = make([(str(n), name, "Fine") for n, name in enumerate(names)])

    def named(text):
        rows = api.get("/api/v1/venues/", {"search": text}).json()["results"]
        return sorted(row["venue_name"] for row in rows)

    assert named("CAFÉ") == named("cafe") == ["Cafe Nero", "Café Zoë"]
    assert named("oe's") == named("oe’s") == ["Joe’s Trattoria", "Moe's"]
    assert (named("%"), named("寿司")) == (["100% Bar"], ["寿司屋"])
    assert search.find_venues("rat", dataset.venues.all(), whole=True) == []
    page = admin.get(reverse("dataset-venues", args=[dataset.pk]), {"q": "zoe"}).text
    assert ("Café Zoë" in page, "Nero" in page) == (True, False)


def test_the_database_uses_its_full_text_index(dataset):
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1" if sqlite else "SET LOCAL enable_seqscan = off")
        explain = "EXPLAIN QUERY PLAN " if sqlite else "EXPLAIN "
        cursor.execute(explain + search._MATCHING[connection.vendor], ["soup"])
        plan = str(cursor.fetchall())

    assert ("VIRTUAL TABLE INDEX" if sqlite else "Index Scan on review_search") in plan
    assert ReviewTerms.objects.count() == Review.objects.count()

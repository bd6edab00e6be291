from annotation.models import Dataset, Review
from annotation.services.datasets.datasets import import_dataset
from tests.support.samples import csv_bytes
from tests.support.uploads import send


def file_of(*rows):
    return csv_bytes(rows, ["review_id", "venue_id", "text"])


def test_the_list_of_reviews_has_the_current_ones_of_datasets_that_show(api):
    first, second, hidden = (
        import_dataset(file_name="f.csv", content=file_of(("a", "inn", a), ("b", "bar", b)))
        for a, b in (("Old soup", "Tea"), ("Pie", "Ale"), ("Hidden", "Unseen"))
    )
    send(file_of(("a", "inn", "New soup"), ("c", "inn", "Cake")), first)
    Dataset.objects.filter(pk=hidden.pk).update(published=False)

    def texts(**asked):
        pages = [api.get("/api/v1/reviews/", {"page_size": 2, **asked}).json()]
        while pages[-1]["next"]:
            pages.append(api.get(pages[-1]["next"]).json())
        found = [row["text"] for page in pages for row in page["results"]]
        assert pages[0]["count"] == len(found)
        return found

    assert sorted(texts()) == ["Ale", "Cake", "New soup", "Pie", "Tea"]
    assert texts() == [
        one.text for one in Review.objects.exclude(venue__dataset=hidden).order_by("pk")
    ]
    assert sorted(texts(dataset=first.pk)) == ["Cake", "New soup", "Tea"]
    assert texts(dataset=second.pk, venue_id="inn") == ["Pie"]
    assert api.get("/api/v1/reviews/", {"dataset": hidden.pk}).status_code == 400

from annotation.models import Opinion, OpinionRun
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.datasets.menus import import_menus
from modeling.common.progress import ignore_progress
from modeling.files.reviews import Review
from modeling.items.opinions import OpinionRows
from tests.support.samples import csv_bytes, csv_rows
from tests.support.scripted_reader import ScriptedReader
from tests.support.steps import command, streamed, work

TEXTS = {
    "a": "😀 The naan was delicious. Our waiter was very rude.",
    "b": "Makanannya sangat enak dan harganya murah sekali, kami pasti akan datang lagi.",
    "c": "The naan was terrible.",
}
REVIEWS = csv_bytes(
    [(key, "bar" if key == "c" else "inn", text) for key, text in TEXTS.items()],
    ["review_id", "venue_id", "text"],
)
MENU = b"venue_id,item\ninn,1. Naan $3\n"


def rows_of(text, menu, reader):
    rows = OpinionRows([Review(text)], {"all": menu}, reader, ignore_progress)
    return [(row.target, row.item, row.polarity) for row in rows]


def by_command(tmp_path):
    reviews, menu, output = (tmp_path / name for name in ("reviews.csv", "menu.csv", "out.csv"))
    reviews.write_bytes(REVIEWS)
    menu.write_bytes(MENU)
    command("opinions", reviews, f"--menu={menu}", f"--output={output}")
    return csv_rows(output.read_bytes())


def started(api):
    dataset = import_dataset(file_name="two.csv", content=REVIEWS)
    import_menus(dataset, MENU)
    created = api.post("/api/v1/opinion-runs/", {"dataset": dataset.pk}).json()
    return dataset, f"/api/v1/opinion-runs/{created['id']}"


def test_the_command_gives_a_row_for_each_opinion_and_counts_the_unread(tmp_path, capfd):
    rows = by_command(tmp_path)

    assert [(r["review_id"], r["target"], r["item"], r["aspect"], r["polarity"]) for r in rows] == [
        ("c", "naan", "", "food", "negative"),
        ("a", "naan", "1. Naan $3", "food", "positive"),
        ("a", "waiter", "", "service", "negative"),
    ]
    assert all(TEXTS[r["review_id"]][int(r["start"]) : int(r["end"])] == r["target"] for r in rows)
    assert rows[-1]["sentence"] == "Our waiter was very rude."
    assert "3 opinions in 2 reviews. Unread, for their language: 1." in capfd.readouterr().err


def test_a_menu_line_has_a_row_though_the_reader_marked_no_target():
    assert rows_of("We had pad thai.", ["Pad Thai"], ScriptedReader()) == [
        ("pad thai", "Pad Thai", "neutral")
    ]


def test_a_name_that_the_reader_split_has_one_row():
    rows = rows_of("Mac and cheese: great.", ["Mac & Cheese"], ScriptedReader("mac", "cheese"))
    assert rows == [("Mac and cheese", "Mac & Cheese", "positive")]


def test_two_names_that_the_reader_joined_have_a_row_each():
    reader = ScriptedReader("pad thai fried rice")
    assert rows_of("Pad thai fried rice: awful.", ["Pad Thai", "Fried Rice"], reader) == [
        ("Pad thai", "Pad Thai", "negative"),
        ("fried rice", "Fried Rice", "negative"),
    ]


def test_the_api_gives_the_commands_rows_once_a_worker_has_read_them(api, tmp_path):
    _, path = started(api)
    assert api.get(f"{path}/opinions/").status_code == 409
    work()

    run = api.get(f"{path}/").json()
    assert (run["status"], run["opinion_count"], run["unread_count"]) == ("finished", 3, 1)
    exported = csv_rows(streamed(api.get(f"{path}/opinions.csv")))
    assert exported == [row | {"invented": "False"} for row in by_command(tmp_path)]
    page = api.get(f"{path}/opinions/", {"venue_id": "inn", "polarity": "negative"}).json()
    assert [row["target"] for row in page["results"]] == ["waiter"]


def test_a_run_can_be_deleted_and_goes_with_its_dataset(api):
    dataset, path = started(api)
    api.post("/api/v1/opinion-runs/", {"dataset": dataset.pk})
    work()

    assert api.delete(f"{path}/").status_code == 204
    assert api.get(f"{path}/opinions/").status_code == 404
    assert (OpinionRun.objects.count(), Opinion.objects.count()) == (1, 3)
    delete_dataset(dataset)
    assert (OpinionRun.objects.count(), Opinion.objects.count()) == (0, 0)


def test_opinions_are_filtered_by_the_id_of_a_venue_or_a_review(api):
    import_dataset(file_name="same ids.csv", content=REVIEWS)
    _, address = started(api)
    work()

    def targets(**asked):
        rows = api.get(f"{address}/opinions/", asked).json()["results"]
        return [(row["review_id"], row["target"]) for row in rows]

    assert targets(venue_id="inn") == targets(review_id="a") == [("a", "naan"), ("a", "waiter")]
    assert targets(venue_id="bar", review_id="a") == targets(review_id="unknown") == []

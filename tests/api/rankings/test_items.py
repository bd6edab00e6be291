import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils.html import strip_tags

from annotation.models import Dataset, ItemRun, Menu, RankedItem
from annotation.services.datasets.datasets import delete_dataset, import_dataset
from annotation.services.owners.links import create_owner_link
from annotation.views.rankings.item_chart import item_chart
from modeling.items.schemes import ITEM_SCHEMES
from tests.support.samples import DEMO_FILE, csv_bytes, csv_rows
from tests.support.steps import command, streamed, work

MENU_FILE = DEMO_FILE.with_name("invented_menus.csv")
SAID = ["The naan was delicious. The curry was terrible."] * 8


def upload(content):
    return SimpleUploadedFile("file.csv", content)


def start_from_the_page(admin, dataset, **changes):
    path = reverse("items", args=[dataset.pk])
    defaults = {field.name: field.value() for field in admin.get(path).context["form"]}
    admin.post(path, {k: v for k, v in defaults.items() if v is not None} | changes)
    work()
    return ItemRun.visible().first()


def words_on(client, path):
    return " ".join(strip_tags(client.get(path).text.replace("<", " <")).split())


def test_the_worker_and_the_command_rank_items_alike_by_every_scheme(api, dataset, tmp_path):
    menus = {"dataset": dataset.pk, "file": upload(MENU_FILE.read_bytes())}
    assert api.post("/api/v1/menus/", menus).json()["menu_count"] == 4
    fields = {"dataset": dataset.pk, "schemes": list(ITEM_SCHEMES), "min_count": 1}
    path = f"/api/v1/item-runs/{api.post('/api/v1/item-runs/', fields).json()['id']}"
    assert api.get(f"{path}/items/").status_code == 409
    work()

    output, schemes = tmp_path / "out.csv", [f"--scheme={name}" for name in ITEM_SCHEMES]
    command(
        "items", DEMO_FILE, f"--menu={MENU_FILE}", "--min-count=1", f"--output={output}", *schemes
    )

    exported = csv_rows(streamed(api.get(f"{path}/items.csv")))
    assert len(exported) == 28 * 6
    assert exported == [row | {"invented": "False"} for row in csv_rows(output.read_bytes())]


def test_venue_and_owner_pages_show_the_best_worst_and_unmentioned(admin, client):
    content = csv_bytes([[text] for text in [*SAID, "More curry"]], ["text"])
    dataset = import_dataset(file_name="one.csv", content=content)
    run = start_from_the_page(admin, dataset, menu=upload(b"item\n1. Naan $3\nCurry\n<b>Lassi\n"))
    venue = dataset.venues.get()
    link = create_owner_link(venue, scheme="surprise").get_absolute_url()
    work()

    whole = words_on(admin, reverse("venue-items", args=[run.pk, venue.pk]))
    best, worst = whole.split("Naan 8 mentions")[1].split("Curry 9 mentions")
    assert "For The naan was delicious." in best
    assert "Against The curry was terrible." in worst
    assert "Not mentioned, so not ranked: 1 item &lt;b&gt;Lassi" in worst
    assert "Best: Naan Worst: Curry" in words_on(admin, run.get_absolute_url())
    assert "by mentions" not in whole
    for browser, path in [(admin, reverse("read-venue", args=[venue.pk])), (client, link)]:
        best, worst = words_on(browser, path).split("Best items")[1].split("Worst items")
        assert ("Naan" in best, "The naan was delicious." in best) == (True, True)
        assert ("Curry" in worst, "The curry was terrible." in worst) == (True, True)
        assert "Lassi" not in worst


def test_with_no_menu_names_are_proposed_and_the_admins_edit_is_kept(admin, api, dataset):
    run = start_from_the_page(admin, dataset)
    assert "names were proposed" in words_on(admin, run.get_absolute_url())
    menu = Menu.objects.filter(proposed=True).first()
    path = reverse("venue-items", args=[run.pk, menu.venue_id])
    assert "Delete any that are not items" in words_on(admin, path)

    admin.post(path, {"lines": "Soup\r\n\r\nTea", "again": "1"})
    work()

    newest = ItemRun.objects.first()
    assert [row.item for row in newest.rows.filter(venue=menu.venue_id)] == ["Soup", "Tea"]
    assert run.rows.filter(venue=menu.venue_id).count() == len(menu.lines)
    edited = api.patch(f"/api/v1/menus/{menu.pk}/", {"lines": ["Tea"]}, format="json").json()
    assert (edited["lines"], edited["proposed"]) == (["Tea"], False)


def test_a_truth_file_judges_items_from_the_item_column(admin, tmp_path, capfd):
    verdicts = {"Tower": "Wonderful, a must see!", "Pier": "It was okay.", "Maze": "Awful waste."}
    rows = [(city, item, text) for city in "ab" for item, text in verdicts.items()] * 5
    reviews, truth = tmp_path / "reviews.csv", tmp_path / "truth.csv"
    reviews.write_bytes(csv_bytes(rows, ["venue_id", "item", "text"]))
    stars = [(city, item, 5 - place) for city in "ab" for place, item in enumerate(verdicts)]
    truth.write_bytes(csv_bytes(stars, ["venue_id", "item", "mean_stars"]))
    dataset = import_dataset(file_name="cities.csv", content=reviews.read_bytes())

    run = start_from_the_page(admin, dataset, truth=upload(truth.read_bytes()))
    command("items", reviews, f"--truth={truth}", "--scheme=opinion", "--json")

    assert run.report == json.loads(capfd.readouterr().out)
    assert run.report["schemes"]["opinion"]["ndcg5"]["mean"] == 1
    assert "NDCG@5 by scheme" in words_on(admin, run.get_absolute_url())


def test_the_command_saves_proposed_names_for_editing(tmp_path, capfd):
    command("items", DEMO_FILE, f"--save-menu={tmp_path / 'menu.csv'}")
    proposed = capfd.readouterr()

    command("items", DEMO_FILE, f"--menu={tmp_path / 'menu.csv'}")

    assert "names were proposed" in proposed.err
    assert capfd.readouterr().out == proposed.out


def test_an_item_run_can_be_cancelled_and_goes_with_its_dataset(api, dataset):
    created = api.post("/api/v1/item-runs/", {"dataset": dataset.pk}).json()
    assert api.post(f"/api/v1/item-runs/{created['id']}/cancel/").json()["status"] == "cancelled"
    api.post("/api/v1/item-runs/", {"dataset": dataset.pk})
    work()
    assert set(RankedItem.objects.values_list("item_run", flat=True)) == {created["id"] + 1}

    delete_dataset(dataset)

    assert not any(model.objects.exists() for model in (Dataset, ItemRun, Menu, RankedItem))


def stored_rows(error):
    alike = {"item_run": ItemRun(), "mentions": 1, "frequency_rank": 1}
    alike |= {"quotes_for": "Good.", "quotes_against": "Bad."}
    scores = enumerate((4.7 - n / 10 for n in range(14)), start=1)
    return [RankedItem(rank=n, score=x, low=x - error, high=x + error, **alike) for n, x in scores]


def test_a_summary_shows_both_ends_each_with_the_quotes_that_support_it():
    chart = item_chart(stored_rows(error=0.01))

    (_, best), (_, worst) = chart.groups
    assert [bar.row.rank for bar in best + worst] == [1, 2, 3, 14, 13, 12]
    assert (best[0].quotes_for, best[0].quotes_against) == (["Good."], [])
    assert (worst[0].quotes_for, worst[0].quotes_against) == ([], ["Bad."])


def test_with_little_evidence_nothing_is_called_best_or_worst():
    assert item_chart(stored_rows(error=2)) is None


def test_the_whole_chart_spans_the_scores():
    ((_, bars),) = item_chart(stored_rows(error=0), whole=True).groups

    assert (bars[0].at, bars[-1].at) == (pytest.approx(1), 0)


def test_a_refused_form_replaces_no_menu(admin, dataset):
    files = {"menu": upload(MENU_FILE.read_bytes()), "truth": upload(b"item\nSoup\n")}

    assert start_from_the_page(admin, dataset, **files) is None
    assert not Menu.objects.exists()

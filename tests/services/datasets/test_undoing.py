"""Merging venues, and taking back additions, merges and datasets."""

from importlib import import_module

import numpy as np
import pytest
from django.apps import apps

from annotation.models import (
    Dataset,
    Import,
    Job,
    Menu,
    Overview,
    OwnerLink,
    Reading,
    Review,
    Run,
    Venue,
)
from annotation.services.datasets import datasets
from annotation.services.datasets.additions.merging import likely_merges, merge_venues
from annotation.services.datasets.additions.undoing import undo_import
from annotation.services.datasets.additions.venue_matching import Answers
from annotation.services.datasets.menus import import_menus, menus_of, save_proposed_menus, set_menu
from annotation.services.datasets.venues import rename_venue
from annotation.services.errors import ConflictError
from annotation.services.operations import bulk
from annotation.services.operations.queues import Task
from annotation.services.owners.links import create_owner_link
from annotation.services.owners.review_lists import latest_rankings
from annotation.services.rankings.item_runs import start_item_run
from annotation.services.rankings.pairing import create_study
from annotation.services.rankings.ranking_work import load_reviews
from annotation.services.rankings.runs import start_run
from modeling.common.errors import InputError
from modeling.common.settings import ItemSettings, PairSettings, RankSettings
from tests.support.steps import work
from tests.support.uploads import contents, plan_of, send, stored_models

EDIT = b"review_id,venue_id,text\ninvented-1,copper-kettle,I got food poisoning\nx,new,Hi\n"
MAY = b"venue_name,text\nDeli,Cold soup\nDeli,Loud room\nInn,Dark room\n"
JUNE = b"venue_name,address,text\nDeli,1 Elm St,Loud room\nDeli,1 Elm St,Warm soup\n"


def rows():
    """Of every table but those that only say what was done, and the reader's cache."""
    models = apps.get_app_config("annotation").get_models()
    return {
        model: list(model._base_manager.order_by("pk").values())
        for model in models
        if model not in (Job, Overview, Reading)
    }


def ranked(dataset):
    run = start_run(dataset, settings=RankSettings(min_count=1), schemes=["tfidf"])
    work()
    return run


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr(bulk, "_FEW_ROWS", 0)


@pytest.fixture
def split(db):
    """As release 0.2.0 left a dataset whose second file had another key for its venues."""
    dataset = send(MAY).dataset
    send(JUNE, dataset, Answers({"Deli, 1 Elm St": ""}))
    return dataset


@pytest.mark.parametrize("large", [False, True])
def test_undoing_leaves_every_row_as_it_was(run, request, large):
    if large:
        request.getfixturevalue("all_is_large")
    dataset = run.dataset
    create_owner_link(dataset.venues.earliest("pk"), scheme="chi2")
    work()
    before, texts = rows(), contents(dataset)
    source = send(EDIT, dataset).result
    work()
    create_owner_link(dataset.venues.get(key="new"), scheme="chi2")

    undo_import(source)

    assert (contents(dataset), list(Run.visible()), OwnerLink.objects.count()) == (texts, [run], 1)
    assert latest_rankings(dataset)["chi2"].run == run
    assert Review.everything.filter(source=source.pk).exists() == large
    work()
    assert rows() == before


def test_undoing_forgets_what_the_file_said_of_a_venue(db):
    dataset = send(b"place_id,text\np1,Cold\n").dataset
    source = send(
        b"place_id,place_name,address,category,text\np1,Inn,1 Elm St,Bar,Loud\n", dataset
    ).result
    assert contents(dataset) == {"Inn, 1 Elm St": ["Cold", "Loud"]}

    undo_import(source)

    assert (contents(dataset), dataset.venues.get().category) == ({"p1": ["Cold"]}, "")


def test_undoing_forgets_a_name_that_the_user_has_since_replaced(db):
    dataset, other = send(b"text\nCold\n").dataset, b"venue_name,text\nInn,Loud\n"
    source = send(other, dataset, Answers(others="suggested")).result
    rename_venue(dataset.venues.get(), name="Deli", address="")

    undo_import(source)
    send(other, dataset)

    assert contents(dataset) == {"Deli": ["Cold"], "Inn": ["Loud"]}


def test_a_checked_menu_follows_a_merge_and_goes_back_with_it(db):
    dataset = send(MAY).dataset
    deli, inn = dataset.venues.order_by("pk")
    set_menu(deli, ["Soup"])
    save_proposed_menus(dataset, {"Inn": ["room"]})

    source = merge_venues(dataset, [(deli, inn)])
    assert menus_of(dataset)["Inn"] == ["Soup"]
    undo_import(source)
    assert menus_of(dataset) == {"Deli": ["Soup"]}

    merge_venues(dataset, [(deli, inn)])
    import_menus(dataset, b"item\nPie\n")  # of the only venue left
    assert menus_of(dataset)["Inn"] == ["Pie"]


def test_undoing_forgets_the_menus_that_were_proposed_since(db):
    def propose(venue):
        save_proposed_menus(dataset, {venue: ["soup"]})
        run = start_item_run(dataset, settings=ItemSettings())
        run.proposed_venues = list(Menu.objects.values_list("venue", flat=True))
        run.save()

    dataset = send(MAY).dataset
    propose("Deli")
    source = send(b"venue_name,text\nInn,Warm soup\n", dataset).result
    propose("Inn")

    undo_import(source)

    assert menus_of(dataset) == {"Deli": ["soup"]}


def test_a_study_can_be_made_of_a_run_from_before_a_merge(run, new_study):
    def pairs():
        return list(new_study().pairs.values_list("text_a__key", "text_b__key"))

    before, (first, *others) = pairs(), run.dataset.venues.all()

    merge_venues(run.dataset, [(venue, first) for venue in others])

    assert pairs() == before != []


def test_a_link_whose_only_ranking_is_undone_gets_another(split, client):
    ranked(split)
    link = create_owner_link(split.venues.get(key="Deli"), scheme="tfidf").get_absolute_url()

    undo_import(split.imports.last())

    assert client.get(link).status_code == client.get(f"{link}reviews.csv").status_code == 503
    work()
    assert "Cold" in client.get(link).text


def test_only_the_latest_addition_can_be_undone_and_not_under_a_study(run):
    dataset = run.dataset
    with pytest.raises(ConflictError, match="only file"):
        undo_import(dataset.imports.get())
    earlier, latest = (send(EDIT + more, dataset).result for more in (b"", b"y,new,Ho\n"))
    with pytest.raises(ConflictError, match="Only the latest"):
        undo_import(earlier)

    again = start_run(dataset, settings=run.settings, schemes=["chi2", "tfidf"])
    work()
    again.refresh_from_db()
    create_study(again, schemes=again.schemes, settings=PairSettings(venues=2), name="Trial")
    with pytest.raises(ConflictError, match="'Trial' rests on it"):
        undo_import(latest)


def test_an_edit_changes_no_pair_of_a_study(study):
    review, dataset = study.pairs.first().text_a, study.source.dataset

    send(
        f"review_id,venue_id,text\n{review.key},{study.pairs.first().group.key},Ill\n".encode(),
        dataset,
    )

    assert Review.objects.get(key=review.key).text == "Ill"
    assert study.pairs.first().text_a.text == review.text


def test_merging_repairs_a_split_dataset_and_past_runs_keep_their_venues(split, client):
    run = ranked(split)
    seen, before = load_reviews(split, run.last_import_id), contents(split)
    ((going, staying),) = merges = likely_merges(split)
    link = create_owner_link(going, scheme="tfidf")

    source = merge_venues(split, merges)
    work()

    whole = ["Cold soup", "Loud room", "Warm soup"]
    assert contents(split) == {"Deli, 1 Elm St": whole, "Inn": ["Dark room"]}
    np.testing.assert_equal(load_reviews(split, run.last_import_id), seen)
    counts = split.venues_up_to(run.last_import_id).values_list("key", "seen_count")
    assert dict(counts) == {"Deli": 2, "Deli, 1 Elm St": 2, "Inn": 1}
    page = client.get(link.get_absolute_url(), {"all": 1}).text
    assert [page.count(word) for word in ("Cold", "Loud", "Warm")] == [1, 1, 1]
    assert [plan_of(content, split).new_count for content in (MAY, JUNE)] == [0, 0]
    with pytest.raises(ConflictError, match="merged already"):
        merge_venues(split, merges)

    undo_import(source)
    assert (contents(split), OwnerLink.objects.get().venue) == (before, going)
    with pytest.raises(InputError, match="not into itself"):
        merge_venues(split, [(staying, staying)])


def test_no_merge_is_suggested_for_a_venue_that_could_be_either_of_two_branches(db):
    dataset = send(JUNE + b"Deli,9 Ash St,Damp\n").dataset

    send(b"venue_name,text\nDeli,Dark\n", dataset, Answers(others="new"))

    assert (dataset.venue_count, likely_merges(dataset)) == (3, [])


def test_merging_keeps_equal_reviews_of_one_file_and_drops_those_that_two_files_gave(db):
    dataset = send(b"venue,text\nA,Great\nB,Great\nC,Loud\n").dataset
    send(b"venue,text\nD,Loud\n", dataset)
    first, *others = dataset.venues.order_by("pk")

    merge_venues(dataset, [(venue, first) for venue in others])

    assert contents(dataset) == {"A": ["Great", "Great", "Loud"]}


def test_a_large_dataset_is_hidden_at_once_and_removed_by_a_worker(study, all_is_large):
    datasets.delete_dataset(study.source.dataset)
    assert (Dataset.visible().count(), Review.everything.count()) == (0, 170)

    Job.objects.filter(task=Task.CLEAN_UP).delete()  # as if its request had been killed
    datasets.delete_abandoned_datasets()
    work()

    assert (stored_models(), Job.objects.get().status) == (["Job"], "finished")


def test_venues_of_release_0_2_0_get_their_addresses_and_imports_their_totals(split):
    send(b"venue_name,address,text\nDeli,9 Ash St,Damp\n", split, Answers({"Deli, 9 Ash St": ""}))
    send(b'venue_id,venue_name,text\n"Pub, the",Pub,Damp\n', split)
    before = rows()
    Venue.objects.update(address="", has_id=True, is_branch=False)
    Import.objects.update(review_count=0, venue_count=0, created_venue_count=0)

    import_module("annotation.migrations.0014_describe_old_venues").fill(apps, None)

    def labelled(venues):
        return [one | {"is_branch": one["is_branch"] and bool(one["address"])} for one in venues]

    assert (labelled(rows()[Venue]), rows()[Import]) == (labelled(before[Venue]), before[Import])

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.models import Check, Study, Vote
from annotation.services.errors import ConflictError
from annotation.services.studies.studies import change_study, set_study_status
from annotation.services.studies.voting import join_study
from annotation.views.studies.filters import shown
from tests.support.steps import outputs_file


def created(admin, **fields):
    admin.post("/studies/new/", {"file": outputs_file(), "panel_size": 6, **fields})
    return Study.visible().get()


def voting_path(study):
    set_study_status(study, Study.Status.OPEN)
    return join_study(study).path


def test_every_tab_of_a_file_study_keeps_the_users_names(admin):
    study = created(admin)
    tabs = "results/", "pairs/", "invite/", "people/", "checks/", "settings/"

    pages = [admin.get(f"/studies/{study.pk}/{tab}") for tab in tabs]

    for page in (*pages, admin.get("/studies/")):
        assert "Old one against chi2" in page.text
        assert "χ²" not in page.text
    assert pages[1].text.count("Prompt text 2") == 1


def test_a_file_that_is_refused_says_why_and_stores_nothing(admin):
    file = SimpleUploadedFile("notes.csv", b"who,what\na,b\n")

    page = admin.post("/studies/new/", {"file": file, "panel_size": 6})

    assert (page.status_code, Study.objects.count()) == (400, 0)
    assert "Columns found: who, what" in page.text


@pytest.mark.parametrize(
    ("markdown", "text"), [("", "**Reply**"), ("on", "<strong>Reply</strong>")]
)
def test_the_voting_page_uses_the_studys_word_and_names_no_system(admin, client, markdown, text):
    page = client.get(voting_path(created(admin, noun="summary", markdown=markdown))).text

    assert all(words in page for words in ("First summary", "Prompt text", text))
    assert not any(name in page for name in ("Old one", "chi2", "outputs", "review"))


def test_markdown_gives_no_html_link_or_image():
    hostile = (
        "<script>alert(1)</script> <b onclick=x>\n\n[a](https://a.example) <https://a.example>\n"
        "![b](https://a.example/b.png) https://a.example [c]\n\n[c]: https://a.example\n\n"
        '# Title\n|x|\n|-:|\n|y|\n\n```"><img>\n<i>\n```'
    )

    html = shown(hostile, True)

    assert not any(tag in html for tag in ("<script", "<b ", "<a", "<img", "<i>", "<h1", "style"))
    assert all(part in html for part in ("<h3>Title", "<td>y", "[a](https://a.example)", "[c]: "))


def test_several_questions_are_answered_together_without_scripts(admin, client):
    path = voting_path(created(admin, questions="Which is true?\r\nWhich is fluent?"))
    vote = {"position": 1, "answer": "save", "answer-1": "second"}

    half = client.post(f"{path}answer/", vote)
    client.post(f"{path}answer/", vote | {"answer-2": "undecided"})

    assert "Give one answer to each question" in half.text
    assert Vote.objects.values_list("answer", "more_answers").get() == ("second", "u")


def test_a_check_is_asked_for_what_the_real_pairs_show(admin):
    path = f"/studies/{created(admin).pk}/checks/"
    check = {"kind": "attention", "expected": "Yes", "other": "Zzz"}

    form = admin.get(path).context["form"]
    assert admin.post(path, check).status_code == 400
    admin.post(path, check | {"context": "Say yes.\r\nPlease."})

    assert ("heading" in form.fields, form["context"].value()) == (False, "Prompt text 0")
    assert Check.objects.get().context == "Say yes.\nPlease."


def test_a_runs_form_starts_with_the_schemes_in_its_address(admin, run):
    page = admin.get(f"/runs/{run.pk}/new-study/?schemes=tfidf&schemes=yates&schemes=none")

    assert page.context["form"]["schemes"].value() == ["tfidf", "yates"]


def test_the_pairs_tab_can_show_only_those_with_votes(admin, client):
    study = created(admin)
    client.post(f"{voting_path(study)}answer/", {"position": 1, "answer": "first"})

    rows = admin.get(f"/studies/{study.pk}/pairs/?voted=1").context["rows"]

    assert [row["pair"] for row in rows] == [Vote.objects.get().pair]


def test_new_study_leads_to_a_finished_run_and_says_how_to_get_an_item_run(admin, run):
    start = admin.get("/studies/new/").text

    runs, item_runs = (admin.get(f"/studies/new/{kind}/").text for kind in ("run", "item-run"))

    assert all(f'href="/studies/new/{kind}/"' in start for kind in ("run", "item-run"))
    assert f'href="/runs/{run.pk}/new-study/"' in runs
    assert "No finished item run yet" in item_runs


@pytest.mark.parametrize(("questions", "minutes"), [("A?", 3), ("A?\nB?\nC?", 7)])
def test_the_minutes_that_people_are_promised_count_every_question(
    admin, client, questions, minutes
):
    study = created(admin, file=outputs_file(prompts=30), questions=questions)
    set_study_status(study, Study.Status.OPEN)

    assert f"30 pairs: about {minutes} minutes" in client.get(study.annotator_path).text


def test_questions_can_be_reworded_but_not_reordered_once_people_can_vote(admin):
    study = created(admin, questions="True?\nFluent?")
    set_study_status(study, Study.Status.OPEN)

    with pytest.raises(ConflictError, match="keep their order"):
        change_study(study, question="Fluent?", more_questions="True?")
    change_study(study, question="Is it true?")

    assert Study.objects.get().questions == ["Is it true?", "Fluent?"]

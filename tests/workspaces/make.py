"""Makes a release's fixture workspace, through its commands and its API alone.

    python -m tests.workspaces.make VERSION

Reviews are invented and votes simulated.
"""

import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import requests

from tests.support.mail_server import mail_server
from tests.support.product import PASSWORD, Product, eventually

FOLDER = Path(__file__).resolve().parent
ANSWERS = ["first", "second", "first", "undecided", "second"]
LISTS = "datasets venues reviews runs topics evaluations menus item-runs studies annotators"


class Api:
    def __init__(self, url, token):
        self.url, self.headers = f"{url}/api/v1/", {"Authorization": f"Bearer {token}"}

    def request(self, method, path, **options):
        response = requests.request(method, self.url + path, headers=self.headers, **options)
        assert response.ok, f"{path}: {response.text}"
        return response

    def get(self, path):
        return self.request("GET", path).json()

    def post(self, path, files=None, **fields):
        options = {"files": files, "data": fields} if files else {"json": fields}
        return self.request("POST", path, **options).json()

    def make(self, kind, **fields):
        """Create one, and wait for the worker."""
        path = f"{kind}/{self.post(f'{kind}/', **fields)['id']}/"
        eventually(lambda: self.get(path).get("status") not in ("queued", "running", "choosing"))
        made = self.get(path)
        assert made.get("status") != "failed", made
        return made

    def rows(self, path):
        """An export's rows, a list's, or one object as a row."""
        if path.endswith(".jsonl"):
            return list(map(json.loads, self.request("GET", path).content.splitlines()))
        found = self.get(f"{path}?page_size=1000")
        return found.get("results", [found])


def fill(api, demo):
    """Returns the paths whose answers are worth recording."""
    reviews, menus = (
        {"file": (name, (demo / name).read_bytes())}
        for name in ("invented_reviews.csv", "invented_menus.csv")
    )
    dataset = api.make("datasets", files=reviews, name="Invented street", invented=True)["id"]
    schemes = ["samr-vt", "chi2", "surprise"]
    run = api.make("runs", dataset=dataset, schemes=schemes, topics=4, min_count=2)["id"]
    api.request("PATCH", "topics/1/", json={"name": "Caffè ☕"})
    api.make("evaluations", dataset=dataset, schemes=["chi2"], datasets=2, min_count=2)
    mixed = api.rows("evaluations/1/mixed.jsonl")
    scores = "review_id,score\n" + "".join(f"{r['review_id']},{len(r['text'])}\n" for r in mixed)
    api.post("evaluations/1/scores/", files={"file": ("scores.csv", scores)}, name="longest")
    api.post("menus/", files=menus, dataset=dataset)
    items = api.make("item-runs", dataset=dataset)["id"]
    api.post("owner-links/", dataset=dataset, venue_id=api.rows("venues/")[0]["venue_id"])
    paths = [f"{name}/" for name in LISTS.split()] + fill_follow_up(api, dataset)
    paths += [f"runs/{run}/rankings.jsonl", f"item-runs/{items}/items.jsonl"]
    paths += [f"runs/{run}/disagreement.jsonl", "evaluations/1/tables/pseudo-venue-1-1.jsonl"]

    for simulated, vote_counts in ((True, [8, 8, 8]), (False, [8, 5, 3, 0])):
        design = {"schemes": schemes[:2], "venues": 4, "pairs_per_venue": 2}
        name = "Simulated votes" + ("" if simulated else ", in a study that people can join")
        study = api.make("studies", run=run, name=name, simulated=simulated, **design)["id"]
        api.post(f"studies/{study}/open/")
        for count in vote_counts:
            voter = api.post("annotators/", study=study, name="Simulated voter")["id"]
            for position in range(1, count + 1):
                answer = ANSWERS[position * voter % len(ANSWERS)]
                api.post(f"annotators/{voter}/vote/", position=position, answer=answer)
        if simulated:
            api.post(f"studies/{study}/close/")
        paths += [f"studies/{study}/{part}" for part in ("pairs.jsonl", "votes.jsonl", "results/")]
    paths += fill_crowd(api, run, schemes) + fill_adaptive(api, run, schemes)
    paths += fill_other_studies(api, dataset, items) + fill_learning(api, dataset, run, schemes)
    opinions = api.make("opinion-runs", dataset=dataset)["id"]
    paths.append(f"opinion-runs/{opinions}/opinions.jsonl")
    month = (
        "venue_name,text,date\nInvented kiosk,The invented kiosk now sells soup.,2026-01-05\n"
        f"{api.rows('venues/')[0]['venue_name']},A cockroach crawled out of my salad.,2026-01-06\n"
    )
    api.make("uploads", files={"file": ("next.csv", month)}, dataset=dataset, invented=True)
    eventually(lambda: any(digest["status"] == "sent" for digest in api.rows("digests/")))
    eventually(lambda: not any(job["ended_at"] is None for job in api.rows("jobs/")))
    paths.append(f"datasets/{dataset}/findings.jsonl")
    return [
        *paths,
        "digests/",
        "owner-links/",
        "imports/",
        "invitations/",
        "checks/",
        "study-events/",
    ]


def fill_follow_up(api, dataset):
    review = api.rows("reviews/")[0]
    own = {"dataset": dataset, "venue_id": review["venue_id"]}
    api.request("PATCH", "owner-links/1/", json={"email": "invented@example.org"})
    mark = {"kind": "theme", "review_ids": [review["review_id"]], "note": "Invented note"}
    api.request("POST", "handled-marks/", json=own | mark)
    answer = {"review_id": review["review_id"], "answer": "news"}
    api.request("POST", "owner-answers/", json=own | answer)
    return ["handled-marks/", f"datasets/{dataset}/grades.jsonl"]


def fill_crowd(api, run, schemes):
    design = {"schemes": schemes, "sampling": "random", "venues": 2, "pairs_per_venue": 2}
    design |= {"votes_per_pair": 2, "votes_per_person": 6, "stop_early": True}
    design |= {"consent": "I agree.", "reasons": "A rival", "completion_code": "DONE"}
    study = api.make("studies", run=run, name="Simulated votes, as by a crowd", **design)["id"]
    for kind in ("practice", "attention"):
        api.post("checks/", study=study, kind=kind, venue_name="Inn", expected="Fire!", other="Ok")
    api.post("invitations/", study=study, name="Simulated voter", personal=True)
    api.post(f"studies/{study}/open/")
    for count in (4, 3, 8):
        voter = api.post("annotators/", study=study, name="Simulated voter")["id"]
        api.get(f"annotators/{voter}/ballot/")
        for position in range(1, count + 1):
            given = {"answer": ANSWERS[position % 3], "reason": "A rival", "comment": "Simulated"}
            api.post(f"annotators/{voter}/vote/", position=position, **given)
    api.post(f"annotators/{voter}/exclude/", note="Rushed")
    parts = "pairs.jsonl", "votes.jsonl", "people.jsonl", "results/"
    return [f"studies/{study}/{part}" for part in parts]


def fill_adaptive(api, run, schemes):
    design = {"schemes": schemes, "venues": 2, "pairs_per_venue": 2, "stop_early": True}
    study = api.make("studies", run=run, name="Simulated votes, adaptive", **design)["id"]
    api.post(f"studies/{study}/open/")
    for _ in range(2):
        voter = api.post("annotators/", study=study, name="Simulated voter")["id"]
        api.get(f"annotators/{voter}/ballot/")
        for position, answer in enumerate(ANSWERS, start=1):
            api.post(f"annotators/{voter}/vote/", position=position, answer=answer)
    verdicts = "pair,choice\n" + "".join(f"{pair},a\n" for pair in range(1, 9))
    added = api.post("judges/", files={"file": ("Always a.csv", verdicts)}, study=study)
    judge = added["judges"][0]["id"]
    return [f"studies/{study}/results/", "judges/", f"judges/{judge}/verdicts.jsonl"]


def fill_other_studies(api, dataset, items):
    """One of a file, with two questions, and one of an item run with uploaded scores."""
    rows = [
        f"{n},Invented prompt {n},System {x},Invented answer {n}{x}" for n in "123" for x in "abc"
    ]
    outputs = "\n".join(["prompt_id,prompt,system,text", *rows]).encode()
    wording = {"questions": ["Which is true?", "Which is clear?"], "markdown": True}
    of_file = api.make(
        "studies", files={"file": ("outputs.csv", outputs)}, invented=True, **wording
    )
    ranked = api.rows(f"item-runs/{items}/items.jsonl")
    rows = [f'{row["venue_id"]},"{row["item"]}",{n}' for n, row in enumerate(ranked)]
    scores = {"file": ("mine.csv", "\n".join(["venue_id,item,score", *rows]).encode())}
    api.post("outside-scores/", files=scores, dataset=dataset, name="my-items")
    schemes = ["opinion", "my-items"]
    item_run = api.make("item-runs", dataset=dataset, schemes=schemes)["id"]
    of_items = api.make("studies", item_run=item_run, schemes=schemes, min_reviews=2)
    paths = ["outside-scores/"]
    for study in (of_file, of_items):
        api.post(f"studies/{study['id']}/open/")
        voter = api.post("annotators/", study=study["id"], name="Simulated voter")["id"]
        answers = ANSWERS[: len(study["questions"])]
        api.post(f"annotators/{voter}/vote/", position=1, answers=answers)
        paths += [f"studies/{study['id']}/{part}" for part in ("pairs.jsonl", "votes.jsonl")]
    return paths


def fill_learning(api, dataset, run, schemes):
    """Voters prefer the shorter review, so that the learned scheme stores real preferences."""
    design = {"schemes": schemes[:2], "sampling": "random", "venues": 8, "pairs_per_venue": 10}
    study = api.make("studies", run=run, name="Simulated votes, to learn", simulated=True, **design)
    api.post(f"studies/{study['id']}/open/")
    voter = api.post("annotators/", study=study["id"], name="Simulated voter")["id"]
    while ballot := api.get(f"annotators/{voter}/ballot/")["ballot"]:
        answer = min(("first", "second"), key=lambda side: len(ballot[side]))
        api.post(f"annotators/{voter}/vote/", position=ballot["position"], answer=answer)
    learned = api.make("learned-schemes", simulated=True, invented=True)["name"]
    ranked = api.make("runs", dataset=dataset, schemes=[learned])["id"]
    return ["learned-schemes/", f"runs/{ranked}/rankings.jsonl"]


def set_password(link):
    browser = requests.Session()
    form = dict.fromkeys(["new_password1", "new_password2"], PASSWORD)
    form["csrfmiddlewaretoken"] = browser.get(link).cookies["csrftoken"]
    assert browser.post(link, form, allow_redirects=False).status_code == 302


def record(product, checkout):
    set_password(product.start("serve")["Admin"])
    token = product.run("token").stdout.strip()
    api = Api(product.url, token)
    answers = {path: api.rows(path) for path in fill(api, checkout / "annotation" / "demo")}
    ballots = {
        one["id"]: api.get(f"annotators/{one['id']}/ballot/") for one in answers["annotators/"]
    }
    return {"url": product.url, "token": token, "answers": answers, "ballots": ballots}


def main(version):
    checkout = FOLDER.parent.parent
    with tempfile.TemporaryDirectory() as folder, mail_server() as inbox:
        product = Product(Path(folder), PYTHONPATH=str(checkout), DATABASE_URL="", REDIS_URL="")
        product.environment |= {"EMAIL_HOST": "127.0.0.1", "EMAIL_PORT": str(inbox.port)}
        backup, database = product.folder / "backup.zip", product.folder / "samr.sqlite3"
        try:
            recorded = record(product, checkout)
            product.run("backup", backup).check_returncode()
        finally:
            product.stop()
        with closing(sqlite3.connect(product.home / database.name)) as source:
            source.execute("VACUUM INTO ?", [str(database)])
        with ZipFile(FOLDER / f"{version}.zip", "x", ZIP_LZMA) as fixture:
            fixture.writestr("record.json", json.dumps(recorded))
            for file in (database, product.home / "secret_key", backup):
                fixture.write(file, file.name)


if __name__ == "__main__":
    main(*sys.argv[1:])

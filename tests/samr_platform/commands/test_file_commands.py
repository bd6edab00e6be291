import json
import os
import subprocess
import sys

import pytest

from tests.support.samples import DEMO_FILE, ROOT, csv_rows
from tests.support.steps import command


@pytest.fixture
def samr(tmp_path):
    def run(*arguments, stdin=None, **environment):
        return subprocess.run(
            [sys.executable, ROOT / "manage.py", *arguments],
            env=os.environ | {"SAMR_HOME": str(tmp_path / "home")} | environment,
            input=stdin,
            capture_output=True,
        )

    return run


def test_rank_prints_csv_reports_the_fit_and_creates_no_workspace(samr, tmp_path):
    result = samr(
        "rank",
        DEMO_FILE,
        "--scheme=samr-vt",
        "--progress",
        NUMBA_NUM_THREADS="1",
        PYTHONIOENCODING="ascii",
    )

    rows = csv_rows(result.stdout)
    assert {row["review_id"] for row in rows} == {f"invented-{n}" for n in range(1, 171)}
    assert (rows[0]["scheme"], rows[0]["rank"], rows[0]["category"]) == ("samr-vt", "1", "Café")
    assert b"round 25 of 25, objective" in result.stderr
    assert b"sparsity" in result.stderr
    assert not (tmp_path / "home").exists()
    piped = samr(
        "rank", "-", "--scheme=samr-vt", stdin=DEMO_FILE.read_bytes(), NUMBA_NUM_THREADS="3"
    )
    assert piped.stdout == result.stdout


def test_an_error_is_one_line_and_leaves_an_earlier_output_alone(samr, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("earlier")

    result = samr(
        "rank", "-", "--scheme", "chi2", "--output", output, stdin=b"venue_id,text\nv,a\n"
    )

    assert result.returncode == 1
    assert result.stderr.decode().endswith("there is only one venue.\n")
    assert result.stderr.count(b"\n") == 1
    assert output.read_text() == "earlier"


def test_help_lists_the_commands(samr):
    listed = samr().stdout.decode()

    for name in ("demo", "serve", "admin-link", "token", "rank", "pairs", "evaluate", "agreement"):
        assert f"\n  {name} " in listed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rank", "absent.csv"], "Cannot read absent.csv"),
        (["rank", DEMO_FILE, "--topics=0"], "topics must be between"),
        (["rank", DEMO_FILE, "--scheme=lda"], "no scheme 'lda'"),
        (["rank", DEMO_FILE, "--output=absent/out.csv"], "folder does not exist"),
        (["rank", DEMO_FILE, "--output=out.xlsx"], "Cannot write .xlsx"),
        (["rank", "in.csv", "--output=./in.csv"], "names the input file"),
        (["pairs", DEMO_FILE, "--schemes", "chi2", "chi2"], "two different"),
        (["pairs", DEMO_FILE, "--schemes", "chi2", "tfidf", "--min-reviews=99"], "No venue has"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text("text\nsoup\n")

    with pytest.raises(SystemExit, match=message):
        command(*arguments)

    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_stop_words_can_come_from_a_file(tmp_path, capfdbinary):
    reviews, words = tmp_path / "reviews.csv", tmp_path / "words.txt"
    reviews.write_text("venue_id,text\na,the\na,soup\na,tea\nb,tea\n")
    words.write_text("Soup\n")

    command("rank", reviews, "--scheme=tfidf", "--min-count=1", f"--stop-words={words}")

    at_a = csv_rows(capfdbinary.readouterr().out)[:3]
    assert [(row["text"], bool(row["score"])) for row in at_a] == [
        ("the", True),
        ("tea", True),
        ("soup", False),
    ]


def test_pairs_says_when_there_are_fewer_than_asked_for(capfd):
    command("pairs", DEMO_FILE, "--schemes", "tfidf", "random")

    printed = capfd.readouterr()
    assert f"Found {len(csv_rows(printed.out.encode()))} of the 90 pairs" in printed.err


def test_pairs_can_be_a_seeded_sample(capfd):
    def pairs(*options):
        command("pairs", DEMO_FILE, "--schemes", "tfidf", "chi2", *options)
        return [
            (row["review_a"], row["review_b"]) for row in csv_rows(capfd.readouterr().out.encode())
        ]

    sample = pairs("--sampling", "random")

    assert sample == pairs("--sampling", "random")
    assert sample != pairs("--sampling", "random", "--seed", "1")
    assert sample != pairs()


def test_agreement_takes_the_reading_options(tmp_path, capfd):
    votes = tmp_path / "votes.csv"
    votes.write_bytes("Wer;pair;choice\nZoë;1;a\nZoë;2;b\n".encode("mac-roman"))

    with pytest.raises(SystemExit, match="--column annotator=COLUMN"):
        command("agreement", votes, "--encoding", "mac-roman")
    command("agreement", votes, "--json", "--encoding=mac-roman", "--column=annotator=Wer")

    assert list(json.loads(capfd.readouterr().out)["annotators"]) == ["Zoë"]


def test_agreement_prints_tables_or_json(tmp_path, capfd):
    votes = tmp_path / "votes.csv"
    votes.write_text("annotator,pair,choice\nx,1,a\nx,2,b\ny,1,a\ny,2,a\nz,1,undecided\n")

    command("agreement", votes)
    table = " ".join(capfd.readouterr().out.split())
    command("agreement", votes, "--json")
    figures = json.loads(capfd.readouterr().out)

    assert "z 0 (–) 0 (–) 1" in table
    assert "Mean share 75.0% 25.0%" in table
    assert "Mean Bangdiwala's B 0.500" in table
    assert figures["mean_share"] == figures["pooled_share"] == {"a": 0.75, "b": 0.25}
    assert figures["mean_bangdiwala_b"] == 0.5

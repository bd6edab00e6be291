import pytest

from tests.support.samples import csv_rows
from tests.support.steps import command


def rank(file, output, *options):
    command("rank", str(file), "--scheme", "random", "--output", str(output), *options)
    return sorted((row["venue_name"], row["text"]) for row in csv_rows(output.read_bytes()))


def test_a_question_says_how_to_answer_it(tmp_path):
    file, output, rejects = (tmp_path / name for name in ("in.csv", "out.csv", "rejects.csv"))
    file.write_bytes(b"Table Name,review\nx,caf\x8e\nx,\ny,tea\n")

    with pytest.raises(SystemExit, match=r"Columns found: Table Name.*--column venue_name=COLUMN"):
        rank(file, output)
    options = "--column", "venue_name=Table Name", "--encoding", "mac-roman", "--rejects", rejects

    assert rank(file, output, *map(str, options)) == [("x", "café"), ("y", "tea")]
    assert [row["line"] for row in csv_rows(rejects.read_bytes())] == ["3"]


def test_a_folder_is_read_whole_and_a_side_file_has_its_own_columns(tmp_path):
    folder, scores = tmp_path / "yelp", tmp_path / "scores.csv"
    (folder / "more").mkdir(parents=True)
    (folder / "tip.json").write_text('{"review_id": "1", "business_id": "b", "text": "soup"}')
    (folder / "more" / "business.json").write_text('{"business_id": "b", "name": "Inn"}')
    scores.write_text("review_id,p\n1,0.5\n")
    options = "--scores", f"mine={scores}", "--column", "scores.score=p"

    assert rank(folder, tmp_path / "out.csv", *options) == [("Inn", "soup")]
    with pytest.raises(SystemExit, match="in the input folder"):
        rank(folder, folder / "out.csv")

from xml.etree import ElementTree

from modeling.evaluation.vote_tables import vote_charts, vote_tables
from tests.support.ballots import rows_of, summary_of_rows


def summary_of_three(names="abc", **design):
    rows = rows_of("aaab", "abab") + rows_of("acac", "caaa", schemes="ac", first_pair=9)
    named = dict(zip("abc", names, strict=True))
    return summary_of_rows([[named.get(cell, cell) for cell in row] for row in rows], **design)


def latex_of(summary):
    return {table.name: table.latex() for table in vote_tables(summary, {})}


def test_a_caption_says_what_the_figures_are_and_greek_letters_need_no_font():
    latex = latex_of(summary_of_three(["Zephyr β", "Λ", "c"]))["bradley_terry"]

    assert r"\caption{Bradley-Terry scores. Twice" in latex
    assert "95\\% interval" in latex
    assert r"Zephyr $\beta$ &" in latex
    assert r"$\Lambda$ &" in latex


def test_an_adaptive_studys_tables_say_so_and_leave_no_gaps_for_withheld_shares():
    tables = latex_of(summary_of_three(sampling="adaptive"))

    assert all("Sampling was adaptive" in latex for latex in tables.values())
    assert "Pooled & 10 & 3 & 3 & 0 \\\\\n\\bottomrule" in tables["by_annotator"]


def test_a_chart_marks_an_equal_share_and_keeps_long_names_short_and_apart():
    names = [f"{'Long model ' * 8}v{version}" for version in (1, 2)]

    chart = dict(vote_charts(summary_of_three([*names, "模型" * 40]), {}))["shares.svg"]

    svg = ElementTree.fromstring(chart)
    assert {one.get("x1") for one in svg if one.get("stroke-dasharray")} == {"34.00%"}
    cut = sorted(one.text for one in svg if "…" in (one.text or ""))
    assert [(len(name), name[-2:]) for name in cut] == [(57, "v1"), (57, "v2"), (29, "模型")]


def test_a_long_name_wraps_without_being_stretched():
    latex = latex_of(summary_of_three(["A model with a very long name", "b", "c"]))["bradley_terry"]

    assert r"\begin{tabular}{p{0.3\linewidth}rrrrrrr}" in latex
    assert r"\raggedright A model with a very long name & 1 &" in latex


def test_long_names_get_rows_and_not_columns():
    latex = latex_of(summary_of_three([name * 30 for name in "abc"]))["by_annotator"]

    assert r"Annotator & Choice & Votes & Share \\" in latex

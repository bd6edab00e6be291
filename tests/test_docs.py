"""The manual's links lead somewhere."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.support.samples import ROOT

INDEX = ROOT / "docs" / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def anchors(page):
    """Those that GitHub gives the page's headings."""
    found = []
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children)
            found.append(re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-"))
    return found


def relative_links(page):
    for token in tokens(page):
        for part in token.children or ():
            address = part.attrGet("href") or part.attrGet("src")
            if address and not (link := urlsplit(address)).scheme:
                target = (page.parent / unquote(link.path)).resolve() if link.path else page
                yield address, target, unquote(link.fragment)


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "CHANGELOG.md", *MANUAL],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        address
        for address, target, anchor in relative_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    listed = {target for _, target, _ in relative_links(INDEX)}
    assert set(MANUAL) - listed == {INDEX}

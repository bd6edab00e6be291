"""Keeps text from running as a formula in a spreadsheet, reversibly.

A cell that could start a formula gains one leading apostrophe. So does a cell that already looks
guarded, which is what lets `unguard` give every text back exactly.
"""

import re

_NEEDS_GUARD = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@])")


def guard(cell: str) -> str:
    return f"'{cell}" if not cell[:1].isalnum() and _NEEDS_GUARD.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _NEEDS_GUARD.match(cell) else cell

"""Static files for a download that opens without the server."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from django.contrib.staticfiles import finders


class Inline(NamedTuple):
    text: str
    digest: str  # by which the page's content security policy allows it


def inline(*names: str) -> Inline:
    text = "".join(Path(str(finders.find(name))).read_text("utf-8") for name in names)
    return Inline(text, b64encode(sha256(text.encode()).digest()).decode())

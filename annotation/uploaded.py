"""Uploaded files, for both the pages and the API."""

from collections.abc import Sequence
from typing import Any

from modeling.files.archives import packed
from modeling.files.files import read_limited


def joined_upload(files: Sequence[Any]) -> tuple[str, bytes]:
    """A name and content. Several files, such as Yelp's tips and businesses, become one zip."""
    if len(files) == 1:
        return files[0].name, read_limited(files[0])
    name = f"{files[0].name.partition('.')[0]} and {len(files) - 1} more.zip"
    return name, packed((file.name, read_limited(file)) for file in files)

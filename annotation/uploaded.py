"""Uploaded files, for both the pages and the API."""

from collections.abc import Sequence
from typing import IO, Any

from modeling.files.archives import packed
from modeling.files.files import as_file


def joined_upload(files: Sequence[Any]) -> tuple[str, IO[bytes]]:
    """A name and content. Several files, such as Yelp's tips and businesses, become one zip."""
    if len(files) == 1:
        return files[0].name, as_file(files[0].file)
    name = f"{files[0].name.partition('.')[0]} and {len(files) - 1} more.zip"
    return name, packed((file.name, file.file) for file in files)

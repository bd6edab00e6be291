"""Zip files: backups, and the .npz files that hold models."""

from pathlib import Path
from typing import IO
from zipfile import ZipFile


def is_whole(file: Path | IO[bytes]) -> bool:
    """Whether it is there, and every member matches its checksum."""
    try:
        with ZipFile(file) as archive:
            return bool(archive.namelist()) and archive.testzip() is None
    except Exception:  # damage raises errors of zipfile, zlib, struct and the codecs alike
        return False

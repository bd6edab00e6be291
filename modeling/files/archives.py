"""Gzip, zip and tar files to the files inside them, and several files to one zip."""

import errno
import gzip
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import IO, cast

from modeling.common.errors import InputError
from modeling.files.files import MAX_FILE_BYTES, Content, as_file, format_of, start_of

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_FILES = 20_000
MAX_ARCHIVE_DEPTH = 3

_KEPT_IN_MEMORY = 2**23
_TABLE_SUFFIXES = ".csv .tsv .tab .txt .json .jsonl .ndjson .xlsx .xlsm .xls .ods .parquet"
SUFFIXES = frozenset(f"{_TABLE_SUFFIXES} .gz .tgz .tar .zip".split())
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_WORKBOOK_START = re.compile(rb"\[Content_Types]|_rels/|docProps/|xl/|mimetype")  # its first part
_DAMAGE = OSError, EOFError, zlib.error, zipfile.BadZipFile, tarfile.TarError
_NO_ROOM = errno.ENOSPC, errno.EDQUOT

File = tuple[str, IO[bytes]]


def may_hold_table(path: str) -> bool:
    """Archives and folders also hold pictures, and the hidden files of macOS and Excel."""
    file = PurePosixPath(path.replace("\\", "/"))
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts if part != "..")
    return file.suffix.lower() in SUFFIXES and not hidden


def packed(files: Iterable[tuple[str, Content]]) -> IO[bytes]:
    """A folder, or several uploads, as one temporary file."""
    whole = SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
    with zipfile.ZipFile(whole, "w") as archive:
        for name, content in files:
            with archive.open(zipfile.ZipInfo(name), "w") as member:
                copyfileobj(as_file(content), member)
            if whole.tell() > MAX_FILE_BYTES:
                break
    return as_file(whole)


class Unpacker:
    """Holds the limits over everything that one upload unpacks to."""

    _bytes = _files = 0

    def _count(self, size: int, files: int = 0) -> None:
        self._bytes, self._files = self._bytes + size, self._files + files
        if self._files > MAX_FILES:
            raise InputError(f"The archive has more than the limit of {MAX_FILES:,} files.")
        if self._bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"Unpacked, the file is larger than the limit of {MAX_UNPACKED_BYTES // 2**20} MB."
            )

    def files(self, name: str, file: IO[bytes], depth: int = 0) -> Iterator[File]:
        """Each file that is no archive, open until the next. A plain upload has no path."""
        kind = format_of(file)
        if not (members := {"gzip": self._gzip, "zip": self._zip, "tar": self._tar}.get(kind)):
            yield name, file
            return
        if depth == MAX_ARCHIVE_DEPTH:
            raise InputError(f"Archives are nested deeper than the limit of {MAX_ARCHIVE_DEPTH}.")
        try:
            for inner, member in members(file):
                path = "/".join(filter(None, [name, inner]))
                if member is file:  # a workbook
                    yield path, file
                else:
                    yield from self.files(path, member, depth + 1)
        except (*_DAMAGE, NotImplementedError, ValueError) as error:
            if isinstance(error, InputError) or getattr(error, "errno", 0) in _NO_ROOM:
                raise
            if kind == "zip" and _WORKBOOK_START.match(start_of(file), 30):
                raise InputError(f"{name or 'The workbook'} is cut short or damaged.") from error
            raise InputError(f"{name or f'The {kind} file'} is damaged: {error}.") from error

    def _unpacked(self, name: str, stream: IO[bytes], *, counted: bool) -> Iterator[File]:
        with SpooledTemporaryFile(_KEPT_IN_MEMORY) as file:
            while piece := stream.read(2**20):
                self._count(0 if counted else len(piece))
                file.write(piece)
            yield name, file

    def _gzip(self, file: IO[bytes]) -> Iterator[File]:
        with gzip.GzipFile(fileobj=file, mode="rb") as stream:
            yield from self._unpacked("", cast(IO[bytes], stream), counted=False)

    def _zip(self, file: IO[bytes]) -> Iterator[File]:
        archive = zipfile.ZipFile(file)
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            self._count(sum(member.file_size for member in archive.infolist()))
            yield "", file
            return
        members = [one for one in archive.infolist() if may_hold_table(one.filename)]
        self._count(sum(member.file_size for member in members), len(members))
        for member in sorted(members, key=lambda one: one.filename):
            if member.flag_bits & 1:
                raise InputError("The zip file has a password. Unpack it first.")
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                # Python unpacks the other kinds with no bound, whatever size they declare.
                raise InputError("The zip file has an unusual compression. Unpack it first.")
            with archive.open(member) as stream:
                yield from self._unpacked(member.filename, stream, counted=True)

    def _tar(self, file: IO[bytes]) -> Iterator[File]:
        with tarfile.open(fileobj=file, mode="r:") as archive:
            for member in archive:
                self._count(0, files=1)
                wanted = member.isfile() and not member.issparse() and may_hold_table(member.name)
                if wanted and (stream := archive.extractfile(member)):
                    yield from self._unpacked(member.name, stream, counted=True)


def is_whole(file: Path | IO[bytes]) -> bool:
    """Whether a zip file is there, and every member matches its checksum."""
    try:
        with zipfile.ZipFile(file) as archive:
            return bool(archive.namelist()) and archive.testzip() is None
    except Exception:  # damage raises errors of zipfile, zlib, struct and the codecs alike
        return False

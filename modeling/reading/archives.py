"""Gzip, zip and tar files to the files inside them, and several files to one zip."""

import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from modeling.errors import InputError
from modeling.reading.files import MAX_FILE_BYTES, TOO_LARGE

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_FILES = 20_000
MAX_ARCHIVE_DEPTH = 3

_READ_UNMEASURED = 32 * 2**20
_TABLE_SUFFIXES = ".csv .tsv .tab .txt .json .jsonl .ndjson .xlsx .xlsm .xls .ods .parquet"
_SUFFIXES = frozenset(f"{_TABLE_SUFFIXES} .gz .tgz .tar .zip".split())
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError

File = tuple[str, bytes]


def may_hold_table(path: str) -> bool:
    """Archives and folders also hold pictures, and the hidden files of macOS and Excel."""
    file = PurePosixPath(path.replace("\\", "/"))
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in file.parts if part != "..")
    return file.suffix.lower() in _SUFFIXES and not hidden


def packed(files: Iterable[File]) -> bytes:
    """A folder, or several uploads, as one file."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files:
            if buffer.tell() + len(content) > MAX_FILE_BYTES:
                raise InputError(TOO_LARGE)
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


class Unpacker:
    """Holds the limits over everything that one upload unpacks to."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def count(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_UNPACKED_BYTES:
            raise InputError(
                f"Unpacked, the file is larger than the limit of {MAX_UNPACKED_BYTES // 2**20} MB."
            )

    def files(self, name: str, content: bytes, depth: int = 0) -> Iterator[File]:
        """Each file that is no archive, with its path. A plain upload has none."""
        if content.startswith(b"\x1f\x8b"):
            kind, members = "gzip", self._gzip(content)
        elif content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            kind, members = "zip", self._zip(content)
        elif content[257:263] in (b"ustar\0", b"ustar ") and b"\0" in content[:157]:
            kind, members = "tar", self._tar(content)
        else:
            yield name, content
            return
        if depth == MAX_ARCHIVE_DEPTH:
            raise InputError(f"Archives are nested deeper than the limit of {MAX_ARCHIVE_DEPTH}.")
        try:
            for inner, member in members:
                path = "/".join(filter(None, [name, inner]))
                if member is content:  # a workbook
                    yield path, content
                else:
                    yield from self.files(path, member, depth + 1)
        except (*_DAMAGE, NotImplementedError) as error:
            raise InputError(f"{name or f'The {kind} file'} is damaged: {error}.") from error

    def _count_files(self, number: int) -> None:
        self._files += number
        if self._files > MAX_FILES:
            raise InputError(f"The archive has more than the limit of {MAX_FILES:,} files.")

    def _gzip(self, content: bytes) -> Iterator[File]:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            start = stream.read(_READ_UNMEASURED)
            self.count(len(start))
            # The rest is measured first, so that one which is too large takes no memory.
            while piece := stream.read(2**20):
                self.count(len(piece))
            if (size := stream.tell()) > len(start):
                stream.seek(0)
                start = stream.read(size)
        yield "", start

    def _zip(self, content: bytes) -> Iterator[File]:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            self.count(sum(member.file_size for member in archive.infolist()))
            yield "", content
            return
        members = [one for one in archive.infolist() if may_hold_table(one.filename)]
        self._count_files(len(members))
        self.count(sum(member.file_size for member in members))
        for member in sorted(members, key=lambda one: one.filename):
            if member.flag_bits & 1:
                raise InputError("The zip file has a password. Unpack it first.")
            with archive.open(member) as stream:
                yield member.filename, stream.read(member.file_size)

    def _tar(self, content: bytes) -> Iterator[File]:
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as archive:
            for member in archive:
                self._count_files(1)
                wanted = member.isfile() and not member.issparse() and may_hold_table(member.name)
                if wanted and (stream := archive.extractfile(member)):
                    yield member.name, stream.read()

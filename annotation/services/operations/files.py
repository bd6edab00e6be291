"""The one interface to stored uploads and fitted models."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO

from django.db.models import QuerySet

from annotation.models import Dataset, FileChunk, StoredFile
from annotation.services.operations.bulk import delete_rows
from modeling.files.files import Content, as_file
from modeling.files.options import ReadOptions

_CHUNK_BYTES = 2**20


def store_file(
    dataset: Dataset, name: str, content: Content, options: ReadOptions | None = None
) -> StoredFile:
    file = BytesIO(content) if isinstance(content, bytes) else as_file(content)
    return store_chunks(dataset, name, iter(partial(file.read, _CHUNK_BYTES), b""), options)


def store_chunks(
    dataset: Dataset, name: str, chunks: Iterable[bytes], options: ReadOptions | None = None
) -> StoredFile:
    """Nothing reads a file until a published row refers to it, so it is written piece by piece."""
    file = StoredFile.objects.create(
        dataset=dataset, name=name[-255:], options=asdict(options) if options else {}
    )
    for chunk in chunks:
        FileChunk.objects.create(file=file, content=chunk)
    return file


def stream_file(file: StoredFile) -> Iterator[bytes]:
    chunks = file.chunks.order_by("pk").values_list("content", flat=True)
    return map(bytes, chunks.iterator(chunk_size=4))


@contextmanager
def opened_file(file: StoredFile) -> Iterator[IO[bytes]]:
    with TemporaryFile() as copy:
        copy.writelines(stream_file(file))
        yield copy


def read_stored(file: StoredFile) -> bytes:
    content = BytesIO()  # grows in place, where joining the chunks would hold them all twice
    content.writelines(stream_file(file))
    return content.getvalue()


def delete_files(files: QuerySet[StoredFile]) -> None:
    delete_rows(FileChunk.objects.filter(file__in=files), batch_rows=8)
    files.delete()

"""The one interface to stored uploads and fitted models."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from io import BytesIO

from django.db.models import QuerySet

from annotation.models import Dataset, FileChunk, StoredFile
from annotation.services.bulk import delete_rows
from modeling.files.options import ReadOptions

_CHUNK_BYTES = 2**20


def store_file(
    dataset: Dataset, name: str, content: bytes, options: ReadOptions | None = None
) -> StoredFile:
    starts = range(0, len(content), _CHUNK_BYTES)
    return store_chunks(dataset, name, (content[at : at + _CHUNK_BYTES] for at in starts), options)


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


def read_stored(file: StoredFile) -> bytes:
    content = BytesIO()  # grows in place, where joining the chunks would hold them all twice
    content.writelines(stream_file(file))
    return content.getvalue()


def delete_files(files: QuerySet[StoredFile]) -> None:
    delete_rows(FileChunk.objects.filter(file__in=files), batch_rows=8)
    files.delete()

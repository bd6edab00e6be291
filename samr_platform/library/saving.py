"""Writes results to files, which appear whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from modeling.common.errors import InputError
from modeling.files.writing import EXTENSIONS, FORMATS, Format, format_named_by
from samr_platform.library.sources import FilePath

_MISLEADING_SUFFIXES = {".gz", ".json", ".parquet", ".tex", ".tsv", ".xls", ".xlsx", ".zip"}


def check_output(
    path: FilePath | None, chosen_format: str | None = None, *, sources: Iterable[object] = ()
) -> Format:
    """Refuses a bad destination before the work starts. Returns the format to write."""
    if chosen_format and chosen_format not in FORMATS:
        raise InputError(f"The format is {' or '.join(FORMATS)}, not '{chosen_format}'.")
    if path is None:
        return FORMATS[chosen_format or "csv"]
    output = Path(path).expanduser()
    if output.is_dir():
        raise InputError(f"Cannot write {output}: it is a folder.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: its folder does not exist.")
    inputs = [Path(one).expanduser() for one in sources if isinstance(one, str | os.PathLike)]
    if output.is_file() and any(one.exists() and output.samefile(one) for one in inputs):
        raise InputError(f"{output} names the input file, which would be overwritten.")
    if any(one.resolve() in output.resolve().parents for one in inputs):
        raise InputError(f"{output} is in the input folder, so the next run would read it too.")
    suffix = output.suffix.lower()
    named = chosen_format or format_named_by(suffix)
    if suffix in _MISLEADING_SUFFIXES and not named:
        raise InputError(f"Cannot write {suffix} files. End the name with {EXTENSIONS}.")
    return FORMATS[named or "csv"]


def check_folder(path: FilePath) -> None:
    folder = Path(path).expanduser().absolute()
    if not (nearest := next(one for one in (folder, *folder.parents) if one.exists())).is_dir():
        raise InputError(f"Cannot write into {path}: {nearest.name} is a file.")


def write_file(path: FilePath, chunks: Iterable[str]) -> None:
    write_bytes(path, map(str.encode, chunks))


def write_bytes(path: FilePath, chunks: Iterable[bytes]) -> None:
    output = Path(path).expanduser()
    try:
        if output.exists() and not output.is_file():  # a pipe or a device
            with output.open("wb") as stream:
                stream.writelines(chunks)
        else:
            _replace(output.resolve(), chunks)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror or error}.") from error


def _replace(output: Path, chunks: Iterable[bytes]) -> None:
    draft = output.with_name(f".{output.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            if output.exists():
                draft.chmod(output.stat().st_mode)
            file.writelines(chunks)
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)

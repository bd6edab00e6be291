"""Reading and writing the files that commands name."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from modeling.common.errors import InputError
from modeling.files.archives import may_hold_table, packed
from modeling.files.files import read_limited, text_of
from modeling.files.writing import EXTENSIONS, FORMATS, Format, format_named_by
from modeling.text.words import word_list

_MISLEADING_SUFFIXES = {".gz", ".json", ".parquet", ".tsv", ".xls", ".xlsx", ".zip"}


def read_file(path: str) -> bytes:
    """A folder is read as the zip of its files."""
    if path == "-":
        return read_limited(sys.stdin.buffer)
    try:
        if (folder := Path(path)).is_dir():
            names = (str(one.relative_to(folder)) for one in folder.rglob("*") if one.is_file())
            wanted = filter(may_hold_table, names)
            with packed((name, read_file(str(folder / name))) for name in wanted) as whole:
                return whole.read()
        with Path(path).open("rb") as file:
            return read_limited(file)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def read_words(path: str) -> frozenset[str]:
    content = read_file(path)
    return word_list([text_of(content)] if content else [])


def check_output(
    output: Path | None, *, sources: Sequence[str], chosen_format: str | None
) -> Format:
    """Refuse a bad destination before the work starts. Returns the format to write."""
    if output is None:
        return FORMATS[chosen_format or "csv"]
    if output.is_dir():
        raise InputError(f"Cannot write {output}: it is a folder.")
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: its folder does not exist.")
    if output.is_file() and any(Path(one).exists() and output.samefile(one) for one in sources):
        raise InputError(f"{output} names the input file, which would be overwritten.")
    if any(one != "-" and Path(one).resolve() in output.resolve().parents for one in sources):
        raise InputError(f"{output} is in the input folder, so the next run would read it too.")
    suffix = output.suffix.lower()
    named = chosen_format or format_named_by(suffix)
    if suffix in _MISLEADING_SUFFIXES and not named:
        raise InputError(f"Cannot write {suffix} files. End --output with {EXTENSIONS}.")
    return FORMATS[named or "csv"]


def write_output(output: Path | None, chunks: Iterable[str]) -> None:
    encoded = (chunk.encode() for chunk in chunks)
    try:
        if output is None:
            sys.stdout.buffer.writelines(encoded)
            sys.stdout.buffer.flush()
        elif output.exists() and not output.is_file():  # a pipe or a device
            with output.open("wb") as stream:
                stream.writelines(encoded)
        else:
            _replace(output.resolve(), encoded)
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise InputError(f"Cannot write {output or 'the output'}: {error.strerror}.") from error


def _replace(output: Path, chunks: Iterable[bytes]) -> None:
    """The file appears whole or not at all."""
    draft = output.with_name(f".{output.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            if output.exists():
                draft.chmod(output.stat().st_mode)
            file.writelines(chunks)
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)

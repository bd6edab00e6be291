"""Finds the encoder's files: in the user's folder, in the Hugging Face cache, or by download."""

import io
import os
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any, TypeVar

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.utils.tqdm import tqdm

from modeling.common.errors import SchemeUnavailableError
from modeling.common.progress import Progress

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
NETWORK = "onnx/model_quantized.onnx"
# SHA-256. The tokenizer's is of its JSON with sorted keys, as a browser may save it otherwise.
TOKENIZER_DIGEST = "5c7cab090afbfcd0f5f4c619065e71826ef1d944d44a3c9add1a946b3b4884aa"
NETWORK_DIGEST = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"

_SECONDS_TO_ANSWER = 6
_SECONDS_BETWEEN_REPORTS = 0.25
_WHERE_FROM = f"{TOKENIZER} and {NETWORK} from https://huggingface.co/{REPOSITORY}"

Result = TypeVar("Result")


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    network: Path


def model_files(on_progress: Progress) -> ModelFiles:
    if folder := os.environ.get("SAMR_MODEL_DIR"):
        return ModelFiles(_in_folder(folder, TOKENIZER), _in_folder(folder, NETWORK))
    return ModelFiles(
        _in_hub_cache(TOKENIZER) or _download(TOKENIZER, "tokenizer", on_progress),
        _in_hub_cache(NETWORK) or _download(NETWORK, "language model (23 MB)", on_progress),
    )


def _in_folder(folder: str, name: str) -> Path:
    # Someone who saves the two files from a browser has no onnx/ subfolder.
    for place in (name, Path(name).name):
        if (path := Path(folder).expanduser() / place).is_file():
            return path
    raise SchemeUnavailableError(
        f"SAMR_MODEL_DIR names {folder}, which has no {name}. Put {_WHERE_FROM} there, "
        "or unset SAMR_MODEL_DIR to download them."
    )


def _in_hub_cache(name: str) -> Path | None:
    found = huggingface_hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    return Path(found) if isinstance(found, str) else None


def keep_hub_quiet() -> None:
    """Makes the client send plain, anonymous requests for files, and nothing else.

    It would add the user's token, name their tools, fetch a list of such tools, and hand the
    download to a second client. Its variables count only before its import, which may be past.
    """
    constants.HF_HUB_DISABLE_TELEMETRY = True
    constants.HF_HUB_DISABLE_IMPLICIT_TOKEN = True
    constants.HF_HUB_DISABLE_XET = True


def _download(name: str, label: str, on_progress: Progress) -> Path:
    message = f"Downloading the {label}"
    share = 0.0

    class SilentBar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options.update(name=None, disable=False, file=io.StringIO())
            super().__init__(*arguments, **options)

        def update(self, n: float | None = 1) -> None:
            nonlocal share
            super().update(n)
            share = max(share, min(self.n / self.total, 1.0)) if self.total else share

    on_progress(message, 0.0)
    keep_hub_quiet()
    # The download retries for a long time, so first ask whether anything answers.
    url = huggingface_hub.hf_hub_url(REPOSITORY, name, revision=REVISION)
    answer = _in_background(lambda: huggingface_hub.get_hf_file_metadata(url))
    _result(answer, timeout=_SECONDS_TO_ANSWER)
    download = _in_background(
        lambda: huggingface_hub.hf_hub_download(
            REPOSITORY, name, revision=REVISION, tqdm_class=SilentBar
        )
    )
    while wait([download], _SECONDS_BETWEEN_REPORTS).not_done:
        on_progress(message, share)
    path = Path(_result(download, timeout=0))
    on_progress(message, 1.0)
    return path


def _in_background(work: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's, this thread cannot hold up the exit when the network hangs."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future


def _result(future: Future[Result], timeout: float) -> Result:
    try:
        return future.result(timeout)
    except Exception as error:  # the hub's errors, its HTTP library's and the disk's share no base
        raise SchemeUnavailableError(
            f"its language model is not on this computer, and the download failed "
            f"({type(error).__name__}). Connect to the internet and try again, or put "
            f"{_WHERE_FROM} in a folder and set SAMR_MODEL_DIR to it. "
            "No other scheme needs a download."
        ) from error

"""Potato's `pairwise` scheme on loopback, as the peer of the voting benchmark."""

import json
import re
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.support.product import eventually, free_port, is_listening

_CONFIG = {
    "annotation_task_name": "Pairs",
    "task_dir": ".",
    "output_annotation_dir": "output",
    "data_files": ["pairs.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "text"},
    "user_config": {"allow_all_users": True},
    "require_password": False,
    "annotation_schemes": [
        {
            "annotation_type": "pairwise",
            "name": "choice",
            "description": "Which review would the owner find more unexpected?",
            "items_key": "text",
            "allow_tie": True,
        }
    ],
}


@contextmanager
def potato_server(program: str, pairs: Sequence[tuple[str, str]], folder: Path) -> Iterator[str]:
    lines = (json.dumps({"id": str(n), "text": texts}) + "\n" for n, texts in enumerate(pairs))
    (folder / "pairs.jsonl").write_text("".join(lines))
    (folder / "config.yaml").write_text(json.dumps(_CONFIG))
    port = free_port()
    command = [program, "start", "config.yaml", "--host", "127.0.0.1", "--port", str(port)]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        eventually(lambda: is_listening(port) or process.poll() is not None, 600)
        assert process.poll() is None, (folder / "log").read_text()
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def potato_voter(session: requests.Session, url: str, name: str) -> Callable[[], None]:
    """Signs in, and gives the function that makes one vote and gets the next pair."""

    def shown(response: requests.Response) -> str:
        response.raise_for_status()
        return re.search(r'id="instance_id"[^>]*value="(\w+)"', response.text).group(1)

    session.post(f"{url}/auth", {"email": name, "pass": "", "action": "login"})
    instance = shown(session.get(f"{url}/annotate"))

    def cycle() -> None:
        nonlocal instance
        vote = {"instance_id": instance, "annotations": {"choice:selection": "A"}}
        assert session.post(f"{url}/updateinstance", json=vote).json()["status"] == "success"
        move = {"action": "next_instance", "instance_id": instance}
        before, instance = instance, shown(session.post(f"{url}/annotate", json=move))
        assert instance != before

    return cycle

"""`Client`: a running server's REST API, with waiting and progress."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import requests
from urllib3 import Retry

from modeling.common.errors import InputError
from modeling.common.progress import Progress
from modeling.evaluation.report import Report
from modeling.evaluation.results import Results
from samr_platform.library.dishes import menu_lines
from samr_platform.library.display import Block, Grid, ProgressLine, Shown, shortened
from samr_platform.library.evaluations import Evaluation
from samr_platform.library.saving import write_bytes
from samr_platform.library.schemes import by_review
from samr_platform.library.sources import FilePath, Source, content_of
from samr_platform.library.tables import Table

_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER = 10, 600
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 2.0
_UNDER_WAY, _STOPPED = ("queued", "running", "choosing"), ("failed", "cancelled")
_FILE_FIELDS = "file", "grades", "truth"
_PAGE_SIZE = 1000
# Only a GET is sent again, so that a restart of the server neither ends a wait nor doubles a job.
_RETRY = Retry(
    4,
    backoff_factor=0.5,
    allowed_methods=["GET"],
    status_forcelist=[502, 503, 504],
    raise_on_status=False,
)

Kind = TypeVar("Kind", bound="Resource")


class ServerError(Exception):
    """The server refused or is out of reach, or a job failed. `status` is any HTTP status."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Client:
    """`url` and `token` default to SAMR_URL and SAMR_TOKEN. `samr token` prints a token.

    What starts a job waits for it, unless it is given `wait=False`. Other keywords are the API's
    own fields and filters.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        progress: bool | Progress | None = None,
    ) -> None:
        url = url or os.environ.get("SAMR_URL") or "http://127.0.0.1:8000"
        if not url.startswith(("http://", "https://")):
            raise InputError(f"The address must start with http:// or https://, unlike '{url}'.")
        if not (token := (token or os.environ.get("SAMR_TOKEN", "")).strip()):
            raise InputError("Give a token, or set SAMR_TOKEN. `samr token` prints one.")
        self.url, self.progress = url.rstrip("/").removesuffix("/api/v1"), progress
        self.session = requests.Session()
        self.session.mount(self.url, requests.adapters.HTTPAdapter(max_retries=_RETRY))
        self.session.auth = _Bearer(token)

    def __repr__(self) -> str:
        return f"Client({self.url!r})"

    def upload(self, reviews: Source, **fields: Any) -> "Dataset":
        """Import reviews as a new dataset. Takes `name`, `columns` and the other options."""
        return self.dataset(self._start(_Upload, file=reviews, **fields).result["dataset"])

    def create_study(self, file: Source | None = None, **fields: Any) -> "Study":
        """A draft, from your own outputs or pairs, or else from a `run` or an `item_run`."""
        return self._start(Study, file=file, **fields)

    def dataset(self, id: int) -> "Dataset":
        return Dataset(self, {"id": id}).refresh()

    def run(self, id: int) -> "Run":
        return Run(self, {"id": id}).refresh()

    def item_run(self, id: int) -> "ItemRun":
        return ItemRun(self, {"id": id}).refresh()

    def study(self, id: int) -> "Study":
        return Study(self, {"id": id}).refresh()

    def request(self, method: str, path: str, /, **fields: Any) -> Any:
        """Any route's JSON, as in `request("POST", "invitations/", study=1, name="Lab")`."""
        response = self._send(method.upper(), path, fields)
        try:
            return response.json() if response.content else None
        except requests.JSONDecodeError:
            raise ServerError(f"{response.url} gave no JSON. Is that the server?") from None

    def table(self, path: str, /, **filters: Any) -> Table[Any]:
        """Every row of a list, such as "studies/", or of an export: "runs/1/rankings.jsonl"."""
        if path.endswith(".jsonl"):
            records = list(map(json.loads, self._send("GET", path, filters).content.splitlines()))
            if not records:  # only CSV names the columns of no rows
                header = self._send("GET", path.removesuffix("jsonl") + "csv", filters).text
                return Table(header.splitlines()[0].split(","), [])
        else:
            records = list(self._listed(path, filters))
        columns = list(records[0]) if records else []
        return Table(columns, [tuple(map(record.get, columns)) for record in records])

    def download(self, path: str, to: FilePath, /, **filters: Any) -> None:
        """Save any export or file, as in `download("studies/1/votes.csv", "votes.csv")`."""
        with self._send("GET", path, filters, stream=True) as response:
            write_bytes(to, response.iter_content(2**16))

    def _listed(self, path: str, filters: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for page in count(1):
            found = self.request("GET", path, **filters, page=page, page_size=_PAGE_SIZE)
            yield from found if isinstance(found, list) else found["results"]
            if isinstance(found, list) or not found["next"]:
                return

    def _start(self, kind: type[Kind], /, *, wait: bool = True, **fields: Any) -> Kind:
        started = kind(self, self.request("POST", f"{kind.route}/", **fields))
        return started.wait() if wait else started

    def _send(
        self, method: str, path: str, fields: dict[str, Any], *, stream: bool = False
    ) -> requests.Response:
        try:
            response = self.session.request(
                method,
                f"{self.url}/api/v1/{path.lstrip('/')}",
                **_encoded(method, fields),
                stream=stream,
                timeout=(_SECONDS_TO_CONNECT, _SECONDS_TO_ANSWER),
                allow_redirects=False,  # which would turn a POST into a GET
            )
        except requests.RequestException as error:
            raise ServerError(f"No answer from {self.url}. Is the server running?") from error
        if response.status_code >= 300:
            raise ServerError(_refusal(response), response.status_code)
        return response


class _Bearer(requests.auth.AuthBase):
    """A plain header would give way to an entry in ~/.netrc."""

    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request


def _encoded(method: str, fields: dict[str, Any]) -> dict[str, Any]:
    plain = {name: one.id if isinstance(one, Resource) else one for name, one in fields.items()}
    sources: dict[str, Any] = {name: plain.pop(name, None) for name in _FILE_FIELDS}
    files = {
        name: (Path(one).name if isinstance(one, str | os.PathLike) else "table", content_of(one))
        for name, one in sources.items()
        if one is not None
    }
    if method != "GET" and not files:
        return {"json": plain}
    form = {name: _form_value(value) for name, value in plain.items()}
    return {"data": form, "files": files} if files else {"params": form}


def _form_value(value: object) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_form_value, value))
    return json.dumps(value) if isinstance(value, bool | Mapping) else value


def _refusal(response: requests.Response) -> str:
    if response.is_redirect:
        return f"The server has moved to {response.headers['Location']}. Use that address."
    try:
        body = response.json()
    except requests.JSONDecodeError:
        return f"{response.url} answered {response.status_code} {response.reason}."
    return _messages(body.get("detail", body) if isinstance(body, dict) else body)


def _messages(body: object) -> str:
    if isinstance(body, dict):
        return " ".join(f"{field}: {_messages(one)}" for field, one in body.items())
    return " ".join(map(_messages, body)) if isinstance(body, list) else str(body)


class Resource(Shown):
    """Something on the server. The API's `fields` are also its attributes: `run.status`."""

    route: ClassVar[str]

    def __init__(self, client: Client, fields: dict[str, Any]) -> None:
        self.client, self.fields, self.id = client, fields, int(fields["id"])
        self.path = f"{self.route}/{self.id}/"

    def __getattr__(self, name: str) -> Any:
        if name not in (fields := vars(self).get("fields", {})):
            raise AttributeError(f"No field '{name}'. There are {', '.join(fields)}.")
        return fields[name]

    def refresh(self) -> Self:
        self.fields = self.client.request("GET", self.path)
        return self

    def wait(self, seconds: float | None = None) -> Self:
        """Until its job has ended. If `seconds` pass first, the job goes on."""
        started, pause = time.monotonic(), _FIRST_PAUSE
        with ProgressLine(self.client.progress) as report:
            while (status := self.fields.get("status")) in _UNDER_WAY:
                step = self.fields["message"] or "Waiting for a worker"
                report(step, self.fields.get("progress", 0))
                if seconds is not None and time.monotonic() - started >= seconds:
                    raise TimeoutError(f"{self.path} is still {status} after {seconds} seconds.")
                time.sleep(pause := min(1.3 * pause, _LONGEST_PAUSE))
                self.refresh()
        if status in _STOPPED:
            raise ServerError(self.fields["message"] or f"{self.path} was {status}.")
        return self

    def delete(self) -> None:
        self.client.request("DELETE", self.path)

    def _export(self, name: str, filters: dict[str, Any]) -> Table[Any]:
        return self.client.table(f"{self.path}{name}.jsonl", **filters)

    def _blocks(self) -> Iterator[Block]:
        filled = {name: one for name, one in self.fields.items() if one not in (None, "", [], {})}
        rows = [[name, shortened(one)] for name, one in filled.items()]
        yield Grid([[type(self).__name__, ""], *rows], worded=(0, 1))


class _Upload(Resource):
    route = "uploads"

    @property
    def result(self) -> dict[str, Any]:
        if not self.wait().fields["result"]:  # it stopped for a question, or was a dry run
            question = (self.fields["plan"] or {}).get("question")
            raise ServerError(question or f"Nothing was imported. See {self.path}.")
        return self.fields["result"]


class _Reported(Resource):
    @property
    def evaluation(self) -> Evaluation | None:
        """Its report, once it has one."""
        if not (report := self.fields["report"]):
            return None
        invented = self.client.dataset(self.fields["dataset"]).invented
        return Evaluation.of(Results(Report.stored(report, {}), invented=invented))


class Dataset(Resource):
    route = "datasets"

    def add(self, reviews: Source, **fields: Any) -> dict[str, Any]:
        """Add next month's file. Returns the account of its rows."""
        same = {"dataset": self, "invented": self.invented}
        account = self.client._start(_Upload, file=reviews, **same, **fields).result
        self.refresh()
        return account

    def add_scores(self, name: str, scores: Source, **fields: Any) -> dict[str, Any]:
        """Make a scheme of your own ranker's review_id and score."""
        given = {"dataset": self, "name": name, "file": by_review(scores, "score")}
        return self.client.request("POST", "outside-scores/", **given, **fields)

    def rank(self, **settings: Any) -> "Run":
        return self.client._start(Run, dataset=self, **settings)

    def rank_items(self, menu: Source | None = None, **settings: Any) -> "ItemRun":
        if menu is not None:
            self.client.request("POST", "menus/", dataset=self, file=menu_lines(menu))
        return self.client._start(ItemRun, dataset=self, **settings)

    def evaluate(self, grades: Source | None = None, **settings: Any) -> "EvaluationRun":
        graded = by_review(grades, "grade")
        return self.client._start(EvaluationRun, dataset=self, grades=graded, **settings)


class Run(Resource):
    route = "runs"

    def rankings(self, **filters: Any) -> Table[Any]:
        return self._export("rankings", filters)

    def disagreement(self, *schemes: str, **filters: Any) -> Table[Any]:
        """The venues by Spearman's ρ between two schemes, lowest first."""
        return self._export("disagreement", {"schemes": list(schemes), **filters})

    def create_study(self, **settings: Any) -> "Study":
        return self.client.create_study(run=self, **settings)


class ItemRun(_Reported):
    route = "item-runs"

    def items(self, **filters: Any) -> Table[Any]:
        return self._export("items", filters)

    def create_study(self, **settings: Any) -> "Study":
        return self.client.create_study(item_run=self, **settings)


class EvaluationRun(_Reported):
    route = "evaluations"

    def mixed_datasets(self, **filters: Any) -> Table[Any]:
        return self._export("mixed", filters)

    def add_scores(self, name: str, scores: Source, **fields: Any) -> Self:
        """Add your own ranker to the report, by its review_id and score for `mixed_datasets`."""
        given = {"name": name, "file": by_review(scores, "score")}
        self.fields = self.client.request("POST", f"{self.path}scores/", **given, **fields)
        return self


class Study(Resource):
    route = "studies"

    def open(self) -> str | None:
        """Start or resume voting. Returns the link for annotators, which a simulation lacks."""
        return self._do("open").annotator_link

    def pause(self) -> None:
        self._do("pause")

    def close(self) -> None:
        self._do("close")

    def pairs(self, **filters: Any) -> Table[Any]:
        return self._export("pairs", filters)

    def votes(self, **filters: Any) -> Table[Any]:
        """`agreement` takes these as they are."""
        return self._export("votes", filters)

    def results(self, **options: Any) -> dict[str, Any]:
        return self.client.request("GET", f"{self.path}results/", **options)

    def add_judge(self, name: str, verdicts: Source, **fields: Any) -> dict[str, Any]:
        """A program's `choice` for each `pair`, which `results` compares with people's votes."""
        given = {"study": self, "name": name, "file": verdicts}
        return self.client.request("POST", "judges/", **given, **fields)

    def _do(self, action: str) -> Self:
        self.fields = self.client.request("POST", f"{self.path}{action}/")
        return self

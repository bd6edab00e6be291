"""Things that many tests do."""

from django.core.files.uploadedfile import SimpleUploadedFile

from annotation import tasks
from annotation.models import Job
from annotation.services.studies.voting import cast_vote, join_study, next_ballot, next_screen
from samr_platform.commands import run_file_command
from tests.support.samples import csv_bytes


def command(name, *arguments):
    """Run a file command in this process."""
    run_file_command(name, list(map(str, arguments)))


def work():
    """Do the queued jobs in this process. tests/processes uses a real worker."""
    for job in Job.objects.filter(status=Job.Status.QUEUED):
        tasks.TASKS[job.task](job.pk)


def vote_for(study, sides, name=""):
    """Join and vote by text. `sides` has a, b or - (undecided) for each pair, by pair number."""
    wanted = {
        frozenset([pair.text_a.text, pair.text_b.text]): getattr(pair, f"text_{side}", None)
        for pair, side in zip(study.pairs.all(), sides, strict=True)
    }
    annotator = join_study(study, name=name)
    while ballot := next_ballot(annotator):
        review = wanted[frozenset([ballot.first, ballot.second])]
        answer = "first" if review and review.text == ballot.first else "second"
        cast_vote(annotator, position=ballot.position, answer=answer if review else "undecided")
    return annotator


def answer_all(annotator):
    """Choose the first review until there is no ballot. Gives the screen that then shows."""
    while (screen := next_screen(annotator)).ballot:
        cast_vote(annotator, position=screen.ballot.position, answer="first")
    return screen


def side_of_a(study, ballot):
    """The answer that favours the first scheme of the ballot's pair."""
    texts = {"text_a__text": ballot.first, "text_b__text": ballot.second}
    return "first" if study.pairs.filter(**texts).exists() else "second"


def streamed(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def outputs_file(systems=("Old one", "chi2"), prompts=4):
    """Invented outputs. A text ends with its system's place, and names nothing."""
    rows = [
        (f"p{prompt}", f"Prompt text {prompt}", system, f"**Reply** {prompt}-{place}")
        for prompt in range(prompts)
        for place, system in enumerate(systems)
    ]
    content = csv_bytes(rows, ["prompt_id", "prompt", "system", "text"])
    return SimpleUploadedFile("outputs.csv", content)

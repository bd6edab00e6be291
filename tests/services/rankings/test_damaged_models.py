import shutil
from functools import partial

from annotation.models import Job, RankedReview, Reading
from annotation.services.operations.jobs import retry_job
from annotation.services.rankings import readings
from annotation.services.rankings.runs import start_run
from modeling.common.settings import RankSettings
from modeling.reader.networks import WEIGHTS
from modeling.reader.reading import Reader
from tests.support.steps import work


def with_a_bit_flipped(content):
    changed = bytearray(content)
    changed[len(changed) // 2] ^= 1
    return bytes(changed)


def test_one_wrong_bit_in_a_network_fails_the_job_until_it_is_mended(
    admin, run, tmp_path, monkeypatch
):
    folder = shutil.copytree(WEIGHTS, tmp_path / "weights")
    monkeypatch.setattr(readings, "Reader", partial(Reader, weights=folder))
    Reading.objects.all().delete()
    network = folder / "skimmer.onnx"
    sound = network.read_bytes()
    network.write_bytes(with_a_bit_flipped(sound))
    second = start_run(run.dataset, settings=RankSettings(), schemes=["outlier"])

    work()

    assert "skimmer.onnx is damaged" in admin.get(second.get_absolute_url()).text
    assert RankedReview.objects.count() == run.dataset.review_count * 6
    network.write_bytes(sound)
    retry_job(Job.objects.get(run=second))
    work()
    assert second.published_rankings.count() == 1


def test_a_damaged_fitted_model_is_not_sent_and_the_rankings_still_are(api, run):
    chunk = run.model_file.chunks.first()
    chunk.content = with_a_bit_flipped(chunk.content)
    chunk.save()

    refusal = api.get(f"/api/v1/runs/{run.pk}/model/")

    assert refusal.status_code == 409
    assert "model file is damaged" in refusal.json()["detail"]
    assert api.get(f"/api/v1/runs/{run.pk}/rankings/").json()["count"] == 170 * 6

import json
import shutil

import pytest

from annotation.models import Job, RankedReview
from annotation.services.operations.jobs import retry_job
from annotation.services.rankings.runs import start_run
from modeling.common.progress import ignore_progress
from modeling.common.settings import RankSettings
from modeling.schemes.outlier.encoders.files import model_files
from tests.processes.product import Product
from tests.samples import DEMO_FILE
from tests.steps import work


def with_a_bit_flipped(content):
    changed = bytearray(content)
    changed[len(changed) // 2] ^= 1
    return bytes(changed)


@pytest.fixture
def model_folder(encoder, tmp_path, monkeypatch):
    for file in vars(model_files(ignore_progress)).values():
        shutil.copy(file, tmp_path)
    monkeypatch.setenv("SAMR_MODEL_DIR", str(tmp_path))
    return tmp_path


def test_one_wrong_bit_in_the_encoder_fails_the_job_until_it_is_mended(model_folder, admin, run):
    network = model_folder / "model_quantized.onnx"
    sound = network.read_bytes()
    network.write_bytes(with_a_bit_flipped(sound))
    second = start_run(run.dataset, settings=RankSettings(), schemes=["outlier"])

    work()

    assert "model_quantized.onnx is damaged" in admin.get(second.get_absolute_url()).text
    assert RankedReview.objects.count() == 170 * 6
    network.write_bytes(sound)
    retry_job(Job.objects.get(run=second))
    work()
    assert second.published_rankings.count() == 1


def test_a_command_names_a_damaged_tokenizer_and_keeps_its_earlier_output(model_folder):
    tokenizer, output = model_folder / "tokenizer.json", model_folder / "ranked.csv"
    settings = json.loads(tokenizer.read_bytes())
    settings["model"]["vocab"]["fnod"] = settings["model"]["vocab"].pop("food")
    tokenizer.write_text(json.dumps(settings))
    output.write_text("earlier")

    result = Product(model_folder).run("rank", DEMO_FILE, "--scheme", "outlier", "--output", output)

    assert (result.returncode, output.read_text()) == (1, "earlier")
    assert "tokenizer.json is damaged" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_damaged_fitted_model_is_not_sent_and_the_rankings_still_are(api, run):
    chunk = run.model_file.chunks.first()
    chunk.content = with_a_bit_flipped(chunk.content)
    chunk.save()

    refusal = api.get(f"/api/v1/runs/{run.pk}/model/")

    assert refusal.status_code == 409
    assert "model file is damaged" in refusal.json()["detail"]
    assert api.get(f"/api/v1/runs/{run.pk}/rankings/").json()["count"] == 170 * 6

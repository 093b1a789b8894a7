"""What each released format stored still opens whole. `keep_format.py` wrote the folders."""

import json
import tarfile

import pytest

from detectors.core.archive import FORMAT_VERSION
from tests.serving.keep_format import FORMATS
from tests.support.api import Api
from tests.support.server import Server

USE_EVERY_MODEL = """
from detectors import pipeline
from geoanomaly_web.training.results import load_model, scan_items
result = []
for trained in TrainedModel.objects.all():
    model, stored = load_model(trained), scan_items(trained).collect()
    items = pipeline.score(model, trained.source.store.chunks(), {}).items
    [reasons] = pipeline.explain(model, stored.top_k(1, by="score"))
    result.append(items.height == stored.height and items["score"].is_finite().all() and bool(reasons[0].text))
"""
OPEN_PAGES = """
from django.test import Client
client = Client(headers={"host": "127.0.0.1"})
client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")
paths = ["/", "/labels/", *(case.get_absolute_url() for case in Case.objects.filter(worked=True))]
for source in Source.objects.values_list("pk", flat=True):
    paths += [f"/sources/{source}/{tab}" for tab in ("", "mapping/", "models/", "rules/")]
    paths += [f"/explore/{source}/", f"/explore/{source}/map/", f"/tune/{source}/", f"/tune/{source}/trials/"]
result = {path: client.get(path).status_code for path in paths}
"""


def as_far_as(kept, answer):
    """The answer without the fields that later releases added."""
    if isinstance(kept, dict):
        return {name: as_far_as(value, answer[name]) for name, value in kept.items()}
    if isinstance(kept, list):
        return [as_far_as(*pair) for pair in zip(kept, answer, strict=True)]
    return answer


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_data_folder_of_each_released_format_opens_and_carries_on(version, tmp_path):
    with tarfile.open(FORMATS / f"{version}.tar.xz") as archive:
        archive.extractall(tmp_path)
    kept = json.loads((tmp_path / "answers.json").read_text())
    with Server(tmp_path) as server:
        api = Api(server, token=kept["token"])
        for path, answer in kept["answers"].items():
            assert as_far_as(answer, api("GET", path)) == answer, path
        assert server.shell(USE_EVERY_MODEL) == [True] * 18
        assert {path: status for path, status in server.shell(OPEN_PAGES).items() if status != 200} == {}

        [original] = (server.data / "sources/1/originals").rglob("*.*")
        lines = original.read_text().splitlines()
        (later := tmp_path / "later.csv").write_text("\n".join([*lines, lines[-1].replace("2026-03", "2026-04")]))
        upload = api.upload(1, later)
        assert api.ended(upload["job_id"])["state"] == "done"
        assert api("GET", f"/uploads/{upload['id']}")["receipt"]["accepted"] == 1

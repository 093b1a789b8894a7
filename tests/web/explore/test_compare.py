import pytest

from geoanomaly_web.jobs.models import Job
from tests.support.jobs import run_jobs
from tests.support.sources import text_file

TRUTH = "entity,start,incident\nuser3,2026-03-09T16:00:00Z,burst\n"


def compare(client, source, **fields):
    answer = client.post(f"/tune/{source.pk}/compare/", {"detectors": ["gaussian", "multivariate"], **fields})
    run_jobs()
    return client.get(answer.url) if answer.status_code == 302 else answer


@pytest.mark.parametrize("truth", [TRUTH, "User;Start\nCORP\\User3;2026-03-09 16:00\n"])
def test_detectors_are_measured_on_a_truth_file_without_making_models(analyst, source, truth):
    models = source.trained_models.count()
    result = compare(analyst, source, basis="verdicts", truth=text_file(truth, "truth.csv")).context["job"].result
    figures = [
        (trial["detector"], trial["hostile"], trial["items"], trial["detection_at"]) for trial in result["trials"]
    ]
    assert figures == [("gaussian", 1, 1280, [1, 1, 1]), ("multivariate", 1, 1280, [1, 1, 1])]
    assert (result["basis"], source.trained_models.count()) == ("truth.csv", models)


def test_malicious_verdicts_alone_are_measured_only_against_all_the_rest(analyst, source, incident):
    assert "known to be ordinary" in compare(analyst, source, basis="verdicts").text
    assert compare(analyst, source, basis="incidents").context["job"].result["trials"][0]["auc"] > 0.99


@pytest.mark.parametrize(
    ("truth", "cause"),
    [(None, "Choose the file"), ("entity\nnobody\n", "named as malicious"), ("entity,start\nuser3,soon\n", "soon")],
)
def test_truth_that_cannot_be_used_is_refused_before_any_fit(analyst, source, truth, cause):
    file = {"truth": text_file(truth, "truth.csv")} if truth else {}
    assert cause in compare(analyst, source, basis="file", **file).text
    assert not Job.objects.filter(kind="compare detectors").exists()

import polars as pl
import pytest

from geoanomaly_web.explore import plot_data
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.models import Case
from tests.support.plots import log_with_bursts
from tests.support.sources import between, feed, fitted_candidate, fitted_source, tiny_log


def test_the_sliders_count_at_the_saved_threshold_is_the_queues(viewer, source):
    ladder = viewer.get(f"/explore/{source.pk}/ladder/").json()
    step = next(place for place, step in enumerate(ladder["steps"]) if step >= source.threshold_in_force)
    assert ladder["cases"][step] == Case.objects.filter(status="open").count() > 0


def test_plot_data_is_worked_out_once_and_again_when_events_arrive(viewer, workspace, monkeypatch):
    log, calls, ladder = log_with_bursts(), [], plot_data.ladder
    source = fitted_source(workspace, between(log, 0, 7))
    monkeypatch.setattr(plot_data, "ladder", lambda items: calls.append(1) or ladder(items))
    counts = [viewer.get(f"/explore/{source.pk}/ladder/").json()["items"] for _ in range(2)]
    feed(source, between(log, 7, 8))
    counts.append(viewer.get(f"/explore/{source.pk}/ladder/").json()["items"])
    assert (counts, len(calls)) == ([1120, 1120, 1280], 2)


KINDS = {
    "activity": log_with_bursts(),
    "records": pl.DataFrame({"size": [n % 17 * 1.5 for n in range(90)], "wait": [n % 7 * 0.3 for n in range(90)]}),
    "traces": pl.DataFrame({"pid": [f"p{n // 20}" for n in range(900)], "syscall": ["open", "read", "close"] * 300}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_has_every_plot_and_each_mark_opens_its_item(viewer, workspace, kind):
    source = fitted_source(workspace, KINDS[kind])
    assert source.kind == kind
    chosen = viewer.get(f"/explore/{source.pk}/").context["chosen"]
    for plot in ("ladder", "bell", "hill", "map"):
        marks = viewer.get(f"/explore/{source.pk}/{plot}/", chosen).json()["marks"]
        keys = {key: marks[key][0] for key in ("entity", "start", "record") if marks[key][0]}
        assert viewer.get(f"/sources/{source.pk}/item/", keys, follow=True).status_code == 200


def test_the_map_shows_a_verdict_at_once(viewer, source, request):
    assert viewer.get(f"/explore/{source.pk}/labelled/").json()["verdict"] == []
    incident = request.getfixturevalue("incident")
    labelled = viewer.get(f"/explore/{source.pk}/labelled/").json()
    assert (labelled["entity"], labelled["verdict"]) == ([incident.entity], ["malicious"])


def test_an_unknown_feature_is_refused_and_leaves_no_file(viewer, source):
    viewer.get(f"/explore/{source.pk}/")
    files = set(source.active_model.folder.rglob("*"))
    answer = viewer.get(f"/explore/{source.pk}/bell/", {"feature": "../nonsense"})
    assert answer.status_code == 400
    assert "has no feature" in answer.text
    assert set(source.active_model.folder.rglob("*")) == files


def test_a_candidates_plots_say_whose_they_are_and_cannot_save_a_threshold(analyst, source):
    candidate = fitted_candidate(source, {"detector": "multivariate"})
    page = analyst.get(f"/explore/{source.pk}/", {"model": candidate.pk}).text
    assert "not the active one" in page
    assert "Save threshold" not in page


def test_a_model_of_another_workspace_is_not_found(outsider, source):
    theirs = Source.objects.create(workspace=outsider.user.memberships.get().workspace, name="theirs")
    assert outsider.get(f"/explore/{theirs.pk}/ladder/", {"model": source.active_model.pk}).status_code == 404


@pytest.mark.parametrize("home", ["/explore/", "/tune/"])
def test_the_pages_say_what_to_do_until_there_is_a_model_and_then_remember_the_source(viewer, workspace, home):
    assert "Upload a log" in viewer.get(home).text
    empty = Source.objects.create(workspace=workspace, name="empty")
    assert "empty has no model" in viewer.get(home, follow=True).text
    fitted = fitted_source(workspace, tiny_log())
    assert viewer.get(home).url == f"{home}{fitted.pk}/"
    viewer.get(home, {"source": empty.pk})
    assert viewer.get(home).url == f"{home}{empty.pk}/"


def test_an_uncalibrated_log_is_never_given_a_one_in_n(viewer, workspace):
    source = fitted_source(workspace, tiny_log(days=1))
    for page in ("", "suggestions/?budget=5"):
        text = viewer.get(f"/tune/{source.pk}/{page}").text
        assert "score " in text
        assert "1 in " not in text.replace("“1 in N”", "")

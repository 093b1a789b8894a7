from geoanomaly_web.sources.removal import erase
from geoanomaly_web.triage.labels import labels_for
from tests.support.jobs import run_jobs
from tests.support.sources import feed, tiny_log


def draw(client, source):
    client.post(f"/tune/{source.pk}/review/")
    run_jobs()
    return client.get(f"/tune/{source.pk}/review/").context


def judge(client, source, place, verdict, number=1):
    return client.post(f"/tune/{source.pk}/review/verdict/", {"number": number, "place": place, "verdict": verdict})


def test_each_review_holds_out_a_fresh_slice_and_leaves_the_model_alone(analyst, source):
    models = source.trained_models.count()
    first, second = draw(analyst, source), draw(analyst, source)
    assert (first["number"], second["number"], first["job"].result) == (1, 2, {"items": 1280, "held_out": 214})
    keys = [{(item["entity"], item["start"]) for item in page["items"]} for page in (first, second)]
    assert keys[0] and not keys[0] & keys[1]
    assert source.trained_models.count() == models


def test_verdicts_go_into_a_label_set_that_the_source_learns_from_and_can_be_changed(analyst, source):
    item = draw(analyst, source)["items"][0]
    judge(analyst, source, item["place"], "malicious")
    judge(analyst, source, item["place"], "expected")
    assert source.label_sets.get(name__startswith="Hold-out review").labels.count() == 1
    assert labels_for(source).select("entity", "start", "verdict").rows() == [
        (item["entity"], item["start"], "expected")
    ]
    assert analyst.get(f"/tune/{source.pk}/review/").context["items"][0]["verdict"] == "expected"


def test_a_verdict_on_what_is_not_in_the_slice_is_refused(analyst, source):
    draw(analyst, source)
    answers = [
        judge(analyst, source, 9999, "expected"),
        judge(analyst, source, 0, "expected", 7),
        judge(analyst, source, 0, "odd"),
    ]
    assert [answer.status_code for answer in answers] == [400] * 3
    assert labels_for(source).is_empty()


def test_a_review_outlasts_new_events(analyst, source):
    draw(analyst, source)
    feed(source, tiny_log(days=9).tail(5))
    assert judge(analyst, source, 0, "expected").status_code == 200


def test_an_erasure_leaves_no_name_in_a_slice_or_a_plot(analyst, source):
    name = draw(analyst, source)["items"][0]["entity"]
    analyst.get(f"/explore/{source.pk}/ladder/")
    erase(source, name, analyst.user)
    run_jobs()
    assert not list(source.folder.rglob("derived/*"))
    assert "Draw a slice" in analyst.get(f"/tune/{source.pk}/review/").text

from django.urls import reverse

from geoanomaly_web.triage import verdicts
from geoanomaly_web.triage.cases import groups, pool
from geoanomaly_web.triage.labels import label_item, label_rows
from tests.support.cases import burst, case_of, judged, move_threshold, office_with
from tests.support.jobs import run_jobs
from tests.support.sources import fitted_source, items_of


def twins(workspace):
    """The cases of user1 and user2 are alike, and user3's is not."""
    return fitted_source(
        workspace, office_with(burst("user1", 7), burst("user2", 8), burst("user3", 9, 3, "delete", 5, "user3-pc"))
    )


def test_what_resembles_a_malicious_case_rises_from_below_the_line_and_names_that_case(workspace, analyst):
    source = twins(workspace)
    weaker, stronger = source.cases.filter(entity__in=["user1", "user2"], status="open").order_by("score")
    move_threshold(source, weaker.score + 0.01)
    assert case_of(source, weaker.entity, status="below", start=weaker.start) == weaker
    verdicts.judge([case_of(source, stronger.entity)], "malicious", analyst.user)
    run_jobs()
    raised = case_of(source, weaker.entity, status="open", start=weaker.start)
    assert (raised.pk, raised.cause, raised.moved_by.case) == (weaker.pk, "feedback", stronger)
    assert f"raised by case {stronger.pk}" in analyst.get("/").text


def test_verdicts_hold_only_so_many_cases_open_and_the_next_waits_below_the_line(workspace, monkeypatch):
    monkeypatch.setattr(groups, "MOST_RAISED", 1)
    source = fitted_source(workspace, office_with(*(burst(f"user{n}", 4 + n, host=f"user{n}-pc") for n in range(1, 6))))
    strongest, second, *_ = source.cases.order_by("-score")
    move_threshold(source, second.score + 0.01)
    verdicts.judge([source.cases.get(pk=strongest.pk)], "malicious", None)
    run_jobs()
    raised, waiting = source.cases.filter(status="open"), source.cases.filter(status="below").latest("priority")
    assert raised.count() == 1 and source.threshold <= waiting.priority <= raised.earliest("priority").priority
    judged(source, raised[0].entity, "unsure")
    assert raised.count() == 1 and waiting in raised


def test_what_resembles_an_expected_case_sinks_but_stays_and_the_switch_puts_it_back(workspace, analyst):
    source = twins(workspace)
    before = case_of(source, "user2").priority
    cleared = judged(source, "user1", "expected")
    sunk = case_of(source, "user2", status="open")
    assert sunk.priority < before and sunk.moved_by.case == cleared

    analyst.post(reverse("triage:learning", args=[source.pk]), {"sets": [source.default_label_set.pk]})
    run_jobs()
    assert (case_of(source, "user2").priority, case_of(source, "user2").moved_by) == (before, None)


def test_unsure_teaches_nothing(source):
    before = dict(source.cases.exclude(entity="user1").values_list("pk", "priority"))
    judged(source, "user1", "unsure")
    assert {pk: source.cases.get(pk=pk).priority for pk in before} == before


def test_a_labelled_item_outside_the_shortlist_still_teaches(source, monkeypatch):
    items = items_of(source).sort("score")
    monkeypatch.setattr(pool, "load_shortlist", lambda trained: items.tail(100))
    label_item(source, items.row(0, named=True), "malicious", None)
    held = pool.Pool(source.active_model, source.threshold_in_force)
    held.include(label_rows(source))
    assert held.items.select("entity", "start").rows()[100:] == items.select("entity", "start").rows()[:1]


def test_flagged_items_beyond_the_shortlist_still_open_cases_up_to_a_limit_that_is_shown(source, viewer, monkeypatch):
    best = items_of(source).top_k(2, by="score")
    monkeypatch.setattr(pool, "load_shortlist", lambda trained: best)
    monkeypatch.setattr(pool, "SHORTLIST", 2)
    monkeypatch.setattr(pool, "MOST_FLAGGED", 3)
    move_threshold(source, 0.1)
    assert source.cases.filter(status="open").count() == 3
    assert "flags more items than the queue takes" in viewer.get("/").text


def test_the_page_measures_whether_labels_helped_once_there_are_enough(source, analyst):
    def measured():
        return analyst.get(reverse("triage:learning", args=[source.pk]), headers={"HX-Request": "true"}).text

    assert "too early" in measured()
    verdicts.judge(source.cases.filter(status="open"), "malicious", None)
    verdicts.judge(source.cases.filter(status="below"), "expected", None)
    assert "Average precision on 13 judged items" in measured()

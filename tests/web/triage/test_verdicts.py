import pytest

from detectors.core.errors import InputError
from geoanomaly_web.accounts.models import AuditEntry
from geoanomaly_web.jobs.models import Job
from geoanomaly_web.triage import verdicts
from geoanomaly_web.triage.label_sets import create_label_set
from geoanomaly_web.triage.labels import labels_for
from geoanomaly_web.triage.models import Change, Label
from tests.support.cases import burst, case_of, judged, office_with
from tests.support.sources import fitted_source


def undo(batch, client):
    verdicts.undo(Change.objects.filter(batch=batch), client.user)


def test_a_verdict_saves_a_label_with_its_note_and_leaves_the_ranking_to_the_quick_queue(source, analyst):
    case = case_of(source, "user1")
    verdicts.judge([case], "malicious", analyst.user, "Took the customer list")
    assert labels_for(source).select("entity", "start", "end", "verdict").rows() == [
        ("user1", case.start, case.end, "malicious")
    ]
    assert Label.objects.get().note == "Took the customer list"
    assert Job.objects.get(kind="refresh queue", state="queued").queue == "quick"
    assert AuditEntry.objects.get(topic="verdict").text == f"Judged case {case.pk} malicious"


def test_the_ordinary_hours_inside_a_case_are_not_labelled(workspace):
    source = fitted_source(workspace, office_with(burst("user1", 8, 9), burst("user1", 8, 16, "delete")))
    judged(source, "user1", "malicious")
    assert sorted(labels_for(source)["start"].dt.hour()) == [9, 16]


def test_the_second_of_two_analysts_is_told_what_the_first_did_and_saves_nothing(source, analyst, administrator):
    seen, other = case_of(source, "user1"), case_of(source, "user2")
    verdicts.judge([case_of(source, "user1")], "malicious", analyst.user)
    with pytest.raises(verdicts.Conflict, match=f"{analyst.user} judged it malicious"):
        verdicts.judge([other, seen], "expected", administrator.user)
    assert (case_of(source, "user1").verdict, case_of(source, "user2").verdict) == ("malicious", "")


def test_a_comment_does_not_stand_in_the_way_of_a_verdict(source, analyst, administrator):
    seen = case_of(source, "user1")
    verdicts.comment(seen, "I know her", administrator.user)
    verdicts.judge([seen], "expected", analyst.user)
    assert [change.deed for change in seen.changes.order_by("pk")] == ["commented", "judged it expected"]


def test_reopening_withdraws_the_label(source, analyst):
    verdicts.reopen([judged(source, "user1", "malicious")], analyst.user)
    assert (case_of(source, "user1").status, labels_for(source).height) == ("open", 0)


def test_undo_gives_each_case_the_verdict_note_and_set_that_it_had(source, analyst, administrator):
    chosen = create_label_set(source.workspace, "Red team", None, [source])
    first = judged(source, "user1", "malicious", administrator, note="Seen it", label_set=chosen)
    undo(verdicts.judge([first, case_of(source, "user2")], "expected", analyst.user), analyst)
    assert list(Label.objects.values_list("entity", "verdict", "note", "label_set", "user")) == [
        ("user1", "malicious", "Seen it", chosen.pk, administrator.user.pk)
    ]
    assert case_of(source, "user2").status == "open"


def test_undo_does_not_overwrite_a_later_change(source, analyst, administrator):
    batch = verdicts.judge([case_of(source, "user1")], "expected", analyst.user)
    verdicts.judge([case_of(source, "user1")], "malicious", administrator.user)
    with pytest.raises(verdicts.Conflict):
        undo(batch, analyst)
    assert case_of(source, "user1").verdict == "malicious"


def test_an_assignment_can_be_undone_once(source, analyst):
    batch = verdicts.assign([case_of(source, "user1")], analyst.user, analyst.user)
    assert case_of(source, "user1").assignee == analyst.user
    undo(batch, analyst)
    assert case_of(source, "user1").assignee is None
    with pytest.raises(InputError, match="nothing to undo"):
        undo(batch, analyst)


def test_only_the_workspaces_analysts_can_be_given_a_case(source, analyst, viewer, outsider):
    for client in (viewer, outsider):
        with pytest.raises(InputError, match="not an analyst"):
            verdicts.assign([case_of(source, "user1")], client.user, analyst.user)


def test_a_verdict_cannot_go_into_another_workspaces_set(source, outsider):
    theirs = create_label_set(outsider.user.memberships.get().workspace, "Theirs", None)
    with pytest.raises(InputError, match="does not take verdicts"):
        judged(source, "user1", "malicious", label_set=theirs)
    assert not case_of(source, "user1").worked


@pytest.mark.parametrize(("verdict", "note"), [("evil", ""), ("malicious", "a\0b"), ("malicious", "x" * 5_001)])
def test_an_unknown_verdict_or_an_unfit_note_is_refused(source, verdict, note):
    with pytest.raises(InputError):
        judged(source, "user1", verdict, note=note)

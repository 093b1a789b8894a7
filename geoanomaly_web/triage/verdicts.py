"""What analysts do to cases. Each call names the version of each case that it saw, and changes all of them or none."""

import uuid
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import Role, User
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage import tasks
from geoanomaly_web.triage.checks import checked_note, checked_verdict
from geoanomaly_web.triage.label_sets import learners_of, set_for
from geoanomaly_web.triage.models import Case, Change, Findings, Label, LabelSet, QueueState

MOST_AT_ONCE = 10_000
MOST_NAMED = 20
Status = Case.Status
Batch = uuid.UUID  # what `undo` takes


class Conflict(InputError):
    """The case changed after the analyst last saw it."""


@transaction.atomic
def judge(
    cases: Iterable[Case], verdict: str, user: User | None, note: str = "", label_set: LabelSet | None = None
) -> Batch:
    """Only saves: the queue is re-ranked by a job."""
    verdict, note, cases = checked_verdict(verdict), checked_note(note), _claim(cases)
    batch = _log(cases, user, f"judged it {verdict}", note, _verdicts_of(cases))
    _set_verdict(cases, verdict, user, note, label_set)
    _audit(cases, user, f"Judged {{}} {verdict}")
    return batch


@transaction.atomic
def reopen(cases: Iterable[Case], user: User | None, note: str = "") -> Batch:
    cases = _claim(cases)
    batch = _log(cases, user, "reopened it", checked_note(note), _verdicts_of(cases))
    _set_verdict(cases, "", user)
    _audit(cases, user, "Reopened {}")
    return batch


@transaction.atomic
def assign(cases: Iterable[Case], assignee: User | None, user: User | None) -> Batch:
    cases = _claim(cases)
    if assignee and not assignee.memberships.filter(workspace=cases[0].source.workspace_id, role__gte=Role.ANALYST):
        raise InputError(f"{assignee} is not an analyst in this workspace.")
    deed = "unassigned it" if not assignee else "took it" if assignee == user else f"assigned it to {assignee}"
    batch = _log(cases, user, deed, "", [{"assignee": case.assignee_id} for case in cases])
    _rows(cases).update(assignee=assignee)
    return batch


@transaction.atomic
def comment(case: Case, note: str, user: User | None) -> None:
    """A comment overwrites nothing, so it never conflicts."""
    if not (note := checked_note(note)):
        raise InputError("Write the comment first.")
    _log(_take_up(_current([case.pk])), user, "commented", note, [None])


@transaction.atomic
def undo(changes: QuerySet[Change], user: User | None) -> list[Case]:
    """Put back what one batch changed, unless someone has changed those cases since."""
    undone = list(changes.exclude(before=None).order_by("case"))
    if not undone:
        raise InputError("There is nothing to undo.")
    cases = _claim(Case(pk=change.case_id, version=change.version) for change in undone)
    _log(cases, user, f"undid “{undone[0].deed}”"[:200], "", [None] * len(cases))
    changes.update(before=None)
    pairs = sorted(zip(cases, undone, strict=True), key=lambda pair: repr(pair[1].before))
    for before, alike in groupby(pairs, key=lambda pair: pair[1].before or {}):
        _restore([case for case, _ in alike], before, user)
    return cases


def _restore(cases: list[Case], before: dict[str, Any], user: User | None) -> None:
    if "assignee" in before:
        _rows(cases).update(assignee=User.objects.filter(pk=before["assignee"]).first())
        return
    author = User.objects.filter(pk=before["user"]).first()
    label_set = LabelSet.objects.filter(pk=before["label_set"]).first()
    _set_verdict(cases, before["verdict"], author, before["note"], label_set)
    _audit(cases, user, f"Undid the last change to {{}}, leaving {before['verdict'] or 'no verdict'}")


def _current(ids: Sequence[int]) -> list[Case]:
    """Everyone takes the locks in one order, so nobody deadlocks."""
    if not 0 < len(ids) <= MOST_AT_ONCE:
        raise InputError(f"Choose from 1 to {MOST_AT_ONCE:,} cases at a time.")
    cases = list(Case.objects.select_for_update().filter(pk__in=ids).order_by("pk").prefetch_related("source"))
    if gone := set(ids) - {case.pk for case in cases if case.status != Status.GONE}:
        raise Conflict(f"Case {min(gone)} has left the queue since you opened it. Nothing was changed.")
    return cases


def _claim(seen: Iterable[Case]) -> list[Case]:
    versions = {case.pk: case.version for case in seen}
    cases = _current(list(versions))
    for case in cases:
        if case.version != versions[case.pk]:
            last = case.changes.filter(version__gt=versions[case.pk]).exclude(deed="commented").order_by("pk").last()
            what = f"{last.user or 'someone'} {last.deed}" if last else "it has new events"
            raise Conflict(f"Case {case.pk} changed while you were looking: {what}. Nothing of yours was saved.")
        case.version += 1
    _rows(cases).update(version=F("version") + 1)
    return _take_up(cases)


def _take_up(cases: list[Case]) -> list[Case]:
    _rows(cases).filter(status=Status.BELOW).update(status=Status.OPEN)
    _rows(cases).update(worked=True, announced=True)
    for source in _sources(case for case in cases if not case.worked):
        tasks.keep_evidence.enqueue(source, "Keeping the evidence of worked cases")
    for source in _sources(cases):
        QueueState.touch(source.pk)
    return cases


def _set_verdict(
    cases: list[Case], verdict: str, user: User | None, note: str = "", chosen: LabelSet | None = None
) -> None:
    old = Label.objects.filter(case__in=cases)
    touched = set(old.values_list("label_set", flat=True))
    old.delete()
    status = Status.JUDGED if verdict else Status.OPEN
    _rows(cases).update(
        verdict=verdict, status=status, rule=None, moved_by=None, lift=0, priority=F("priority") - F("lift")
    )
    if verdict:
        sets = {source.pk: set_for(source, chosen) for source in _sources(cases)}
        members = dict(Findings.objects.filter(case__in=cases).values_list("case", "members"))
        Label.objects.bulk_create(
            Label(
                **{name: getattr(case, name) for name in ("source_id", "entity", "start", "end", "record", "row")},
                case=case,
                label_set=sets[case.source_id],
                members=members[case.pk],
                verdict=verdict,
                user=user,
                note=note,
            )
            for case in cases
        )
        touched |= {label_set.pk for label_set in sets.values()}
    for source in learners_of(touched, also={case.source_id for case in cases}):
        tasks.rerank(source, user)


def _verdicts_of(cases: list[Case]) -> list[dict[str, Any] | None]:
    unlabelled = {"user": None, "label_set": None, "note": ""}
    rows = Label.objects.filter(case__in=cases).values_list("case", *unlabelled)
    labels = {case: dict(zip(unlabelled, values, strict=True)) for case, *values in rows}
    return [{"verdict": case.verdict, **labels.get(case.pk, unlabelled)} for case in cases]


def _log(cases: list[Case], user: User | None, deed: str, note: str, before: Sequence[dict[str, Any] | None]) -> Batch:
    batch = uuid.uuid4()
    Change.objects.bulk_create(
        Change(case=case, user=user, batch=batch, deed=deed, note=note, version=case.version, before=was)
        for case, was in zip(cases, before, strict=True)
    )
    return batch


def _audit(cases: list[Case], user: User | None, story: str) -> None:
    """By number only: the trail outlives the erasure of an entity."""
    numbers = ", ".join(str(case.pk) for case in cases[:MOST_NAMED]) + (", …" if len(cases) > MOST_NAMED else "")
    named = f"{len(cases):,} cases ({numbers})" if len(cases) > 1 else f"case {numbers}"
    audit.record(cases[0].source.workspace, user, audit.Topic.VERDICT, story.format(named))


def _rows(cases: list[Case]) -> QuerySet[Case]:
    return Case.objects.filter(pk__in=[case.pk for case in cases])


def _sources(cases: Iterable[Case]) -> list[Source]:
    return sorted({case.source for case in cases}, key=lambda source: source.pk)

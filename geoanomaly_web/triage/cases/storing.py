"""Write cases in short transactions. An analyst may take up a case at any moment, and it is then left alone."""

from collections.abc import Iterable

import polars as pl
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from geoanomaly_web.triage.cases.explaining import WRITTEN
from geoanomaly_web.triage.models import Case, Findings

BATCH = 1_000


def locked(ids: Iterable[int]) -> QuerySet[Case]:
    """Everyone takes the locks in one order, so nobody deadlocks."""
    return Case.objects.select_for_update().filter(pk__in=ids).order_by("pk")


@transaction.atomic
def store_cases(rows: list[tuple[Case, Findings]]) -> None:
    untouched = locked(case.pk for case, _ in rows if case.pk).filter(worked=False)
    before = {pk: (version, events) for pk, version, events in untouched.values_list("pk", "version", "events")}
    rows = [(case, findings) for case, findings in rows if not case.pk or case.pk in before]
    old, new = [case for case, _ in rows if case.pk], [case for case, _ in rows if not case.pk]
    for case in old:
        version, events = before[case.pk]
        case.version = version + (case.events > events)  # a verdict from a page that showed less must not cover it
    changed = [*WRITTEN, "version", "went"]
    Case.objects.bulk_create(old, update_conflicts=True, unique_fields=["id"], update_fields=changed)
    Case.objects.bulk_create(new)
    for case, findings in rows:
        findings.case_id = case.pk
    Findings.objects.bulk_create(
        [findings for _, findings in rows],
        update_conflicts=True,
        unique_fields=["case"],
        update_fields=["members", "reasons", "model_number"],
    )


def let_go(ids: pl.Series) -> None:
    """Only the id, entity and span stay, so that a case that comes back is the same case."""
    for batch in ids.to_frame().iter_slices(BATCH):
        with transaction.atomic():
            going = list(locked(batch["id"]).filter(worked=False).values_list("pk", flat=True))
            Findings.objects.filter(case__in=going).delete()
            Case.objects.filter(pk__in=going).update(
                status=Case.Status.GONE, went=timezone.now(), headline="", digest=0, rule=None, moved_by=None
            )

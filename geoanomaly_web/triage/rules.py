"""Preview, save and end suppression rules."""

from dataclasses import dataclass

import polars as pl
from django.db import transaction
from django.utils import timezone

from detectors.core.errors import InputError
from detectors.core.labels import matches
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User
from geoanomaly_web.explore.thresholds import IncidentsLost
from geoanomaly_web.triage import tasks
from geoanomaly_web.triage.cases.pool import Pool
from geoanomaly_web.triage.incidents import lost_incidents
from geoanomaly_web.triage.members import AS_ENGINE_KEYS, SUBJECT, frame_of
from geoanomaly_web.triage.models import Case, Label, Rule

CASES_NAMED = 20


@dataclass(frozen=True)
class Preview:
    items: int
    case_count: int
    cases: list[tuple[Case, int]]  # the most urgent, each with how many of its items would be hidden
    lost: list[Label]


def preview(rule: Rule) -> Preview:
    """What an unsaved rule would hide."""
    if not (trained := rule.source.active_model):
        return Preview(0, 0, [], [])
    pool = Pool(trained, trained.threshold)
    flagged = pool.keys().filter(pl.col("unaided") >= trained.threshold)
    hidden = flagged.filter(pool.suppressor.hiding(pool.items, flagged["item"], [rule]).is_not_null())
    waiting = rule.source.cases.filter(status=Case.Status.OPEN, **({"entity": rule.entity} if rule.entity else {}))
    spans = frame_of(waiting.order_by("-priority"), id=pl.Int64, **SUBJECT).with_columns(*AS_ENGINE_KEYS)
    touched = matches(hidden.drop("row"), spans).group_by("label").len().sort("label")
    counts = dict(zip(spans["id"].gather(touched["label"].head(CASES_NAMED)), touched["len"], strict=False))
    cases = [(case, counts[case.pk]) for case in waiting.filter(pk__in=counts).order_by("-priority")]
    return Preview(hidden.height, touched.height, cases, _lost_to(rule))


def save_rule(rule: Rule, user: User, accept_losses: bool = False) -> None:
    if (lost := _lost_to(rule)) and not accept_losses:
        raise IncidentsLost(lost)
    given_up = f", giving up {len(lost)} of the confirmed incidents" if lost else ""
    with transaction.atomic():
        rule.user = user
        rule.save()
        _note(rule, user, f"Added rule {rule.pk} to {rule.source} until {rule.expires:%Y-%m-%d}{given_up}")


@transaction.atomic
def end_rule(rule: Rule, user: User) -> None:
    """What it hid comes back to the queue."""
    if not Rule.objects.filter(pk=rule.pk, ended=None).update(ended=timezone.now()):
        raise InputError("That rule has ended already.")
    _note(rule, user, f"Ended rule {rule.pk} of {rule.source}")


def _lost_to(rule: Rule) -> list[Label]:
    trained = rule.source.active_model
    return lost_incidents(rule.source, trained, trained.threshold, rule) if trained else []


def _note(rule: Rule, user: User, story: str) -> None:
    """By number only: the trail outlives the erasure of an entity."""
    audit.record(rule.source.workspace, user, audit.Topic.RULE, story)
    tasks.rerank(rule.source, user)

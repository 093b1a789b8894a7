"""Make label sets, and choose which of them a source learns from."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import Q, QuerySet

from detectors.core.errors import InputError
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.models import User, Workspace
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage import tasks
from geoanomaly_web.triage.models import Label, LabelSet

LONGEST_NAME = 200


def set_for(source: Source, chosen: LabelSet | None = None) -> LabelSet:
    """Where a verdict on the source goes: the chosen set, or else its own, which is made when first needed."""
    if chosen:
        if chosen.workspace_id != source.workspace_id or chosen.default_for_id not in (None, source.pk):
            raise InputError(f"“{chosen}” does not take verdicts on {source}.")
        return chosen
    defaults = {"workspace_id": source.workspace_id, "name": f"Verdicts on {source}"}
    own, is_new = LabelSet.objects.get_or_create(default_for=source, defaults=defaults)
    if is_new:
        own.sources.add(source)
    return own


def other_sets_for(source: Source) -> QuerySet[LabelSet]:
    """The sets, besides its own, that an analyst may put a verdict on the source into."""
    return source.label_sets.filter(default_for=None).order_by("name")


@transaction.atomic
def create_label_set(workspace: Workspace, name: str, user: User | None, sources: Iterable[Source] = ()) -> LabelSet:
    label_set = workspace.label_sets.create(name=_free_name(workspace.label_sets.all(), name))
    label_set.sources.set(sources)
    audit.record(workspace, user, audit.Topic.VERDICT, f"Created the label set “{label_set}”")
    return label_set


def rename(label_set: LabelSet, name: str) -> None:
    label_set.name = _free_name(label_set.workspace.label_sets.exclude(pk=label_set.pk), name)
    label_set.save(update_fields=["name"])


@transaction.atomic
def delete_label_set(label_set: LabelSet, user: User) -> None:
    """Its cases keep their verdicts, but those no longer teach anything."""
    _refresh_learners(label_set, user)
    audit.record(label_set.workspace, user, audit.Topic.VERDICT, f"Deleted the label set “{label_set}”")
    label_set.delete()


@transaction.atomic
def remove_label(label: Label, user: User) -> None:
    if label.case_id:
        raise InputError(f"This is the verdict of case {label.case_id}: reopen the case to withdraw it.")
    _refresh_learners(label.label_set, user)
    story = f"Removed a label ({label.verdict}) from “{label.label_set}”"
    audit.record(label.label_set.workspace, user, audit.Topic.VERDICT, story)
    label.delete()


@transaction.atomic
def set_learning(source: Source, label_sets: Iterable[LabelSet], feedback: bool, user: User) -> None:
    """Choose the sets that the source learns from, and whether their verdicts re-rank its queue."""
    source.label_sets.set(label_sets := list(label_sets))
    source.learns_from_verdicts = feedback
    source.save(update_fields=["learns_from_verdicts"])
    names = ", ".join(f"“{label_set}”" for label_set in label_sets) or "no label set"
    story = f"Set {source} to learn from {names}, with feedback {'on' if feedback else 'off'}"
    audit.record(source.workspace, user, audit.Topic.MODEL, story)
    tasks.rerank(source, user)


def learners_of(label_sets: Iterable[LabelSet | int], also: Iterable[int] = ()) -> QuerySet[Source]:
    return Source.objects.filter(Q(label_sets__in=label_sets) | Q(pk__in=also)).distinct().order_by("pk")


def _refresh_learners(label_set: LabelSet, user: User | None) -> None:
    for source in learners_of([label_set]):
        tasks.rerank(source, user)


def _free_name(others: QuerySet[LabelSet], name: str) -> str:
    name = name.strip()
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InputError(f"A label set needs a name of at most {LONGEST_NAME} printable characters.")
    if others.filter(name__iexact=name).exists():
        raise InputError(f"There is a label set named “{name}” already.")
    return name

"""Make a source's cases match its active model, threshold, rules and verdicts."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

import polars as pl
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from filelock import FileLock

from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage import tasks
from geoanomaly_web.triage.cases.explaining import explained
from geoanomaly_web.triage.cases.groups import groups_of, placed_items, ranked_items, with_holders
from geoanomaly_web.triage.cases.matching import held_items, taken_up_since, with_ids, with_links
from geoanomaly_web.triage.cases.pool import Pool, pool_of
from geoanomaly_web.triage.cases.ranking import RANKS, STORED_RANKS, rank_batches, store_ranks, update_worked
from geoanomaly_web.triage.cases.storing import let_go, store_cases
from geoanomaly_web.triage.labels import label_rows
from geoanomaly_web.triage.members import frame_of
from geoanomaly_web.triage.models import Case, QueueState
from geoanomaly_web.triage.signals import cases_opened

Status = Case.Status
Step = Callable[[], None]
EXPLAINED_AT_ONCE = 200
GONE_CASES_STAY = timedelta(days=30)


def holding_queue(source: Source) -> FileLock:
    """A fit's job and a re-rank take turns."""
    source.folder.mkdir(parents=True, exist_ok=True)
    return FileLock(source.folder / "queue.lock")


def sync_cases(source: Source, job: Job | None = None) -> None:
    """The head of the queue comes first. The rest can take a minute, so a re-rank that is waiting takes it over."""
    with holding_queue(source):
        source = Source.objects.get(pk=source.pk)  # as it is now that it is our turn
        reranks = source.jobs.filter(kind=tasks.refresh_queue.name, state__in=Job.UNFINISHED)
        waiting = reranks.exclude(pk=job.pk) if job else reranks
        if not (trained := source.active_model):
            source.cases.filter(worked=False).delete()
        for step in _sync_head(source, pool_of(trained)) if trained else []:
            QueueState.touch(source.pk)
            if waiting.exists():
                tasks.rerank(source, None)
                break
            step()
        QueueState.touch(source.pk)
        _announce(source)
        _forget_gone(source)


def _sync_head(source: Source, pool: Pool) -> list[Step]:
    """Gives the steps that are left."""
    labels, held = label_rows(source), held_items(source)
    pool.include(labels)
    items = with_holders(ranked_items(pool, labels, source.learns_from_verdicts), held, pool.model.recipe.kind)
    placed = placed_items(pool, items, list(source.rules.in_force().order_by("pk")))
    groups = groups_of(pool, placed.filter(pl.col("holder").is_null()))

    untouched = source.cases.filter(worked=False)
    stored = frame_of(untouched.exclude(status=Status.GONE), **STORED_RANKS, digest=pl.Int64)
    same = groups.join(stored.select("id", "digest").unique("digest"), on="digest")
    changed = groups.join(same, on="digest", how="anti", maintain_order="left")
    changed = with_links(with_ids(changed, untouched, taken=same["id"]), held)
    if (is_taken := taken_up_since(changed, source, held)).any():  # or they would open a second time
        changed = changed.filter(~is_taken)
        tasks.rerank(source, None)
    staying = pl.concat(part.select("id", *RANKS) for part in (same, changed)).drop_nulls("id")

    let_go(stored.join(staying, on="id", how="anti")["id"])
    update_worked(source, placed.filter(pl.col("holder").is_not_null()))
    QueueState.objects.update_or_create(source=source, defaults={"overflowing": pool.overflowing})
    ranking = [partial(store_ranks, batch) for batch in rank_batches(staying, stored)]
    writing = [partial(_write, pool, items, batch) for batch in changed.iter_slices(EXPLAINED_AT_ONCE)]
    for step in ranking[:1] + writing[:1]:
        step()
    return [*ranking[1:], *writing[1:]]


def _write(pool: Pool, items: pl.DataFrame, groups: pl.DataFrame) -> None:
    store_cases(list(explained(pool, items, groups)))


def _announce(source: Source) -> None:
    """Cases that an analyst's own verdict raised are no news."""
    new = source.cases.filter(status=Status.OPEN, announced=False, cause__in=[Case.Cause.SCORE, Case.Cause.SENSITIVE])
    if cases := list(new.order_by("-priority")):
        with transaction.atomic():
            new.update(announced=True)
            cases_opened.send(Case, source=source, cases=cases)


def _forget_gone(source: Source) -> None:
    stale = Q(went__lt=timezone.now() - GONE_CASES_STAY)
    if source.retention_days:
        stale |= Q(end__lt=timezone.now() - timedelta(source.retention_days))
    gone = source.cases.filter(stale, status=Status.GONE, went__isnull=False)  # `went` selects the index of gone cases
    if gone.exists():  # a delete takes the write lock at once
        gone.delete()

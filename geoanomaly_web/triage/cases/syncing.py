"""Make a source's cases match its active model, threshold, rules and verdicts."""

from collections.abc import Iterator
from datetime import timedelta

import polars as pl
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from filelock import FileLock

from geoanomaly_web.jobs.models import Job
from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage import tasks
from geoanomaly_web.triage.cases.explaining import explained
from geoanomaly_web.triage.cases.groups import groups_of, placed_items, ranked_items, ranks, with_holders
from geoanomaly_web.triage.cases.matching import with_ids, with_links
from geoanomaly_web.triage.cases.pool import Pool, pool_of
from geoanomaly_web.triage.cases.storing import BATCH, RANKS, let_go, store_cases, store_ranks
from geoanomaly_web.triage.labels import label_rows
from geoanomaly_web.triage.members import AS_ENGINE_KEYS, SUBJECT, exploded, frame_of
from geoanomaly_web.triage.models import Case, Findings, QueueState
from geoanomaly_web.triage.signals import cases_opened

Status = Case.Status
EXPLAINED_AT_ONCE = 250
GONE_CASES_STAY = timedelta(days=30)
STORED_RANKS = {"id": pl.Int64, "priority": pl.Float64, "lift": pl.Float64, "moved_by_id": pl.Int64}


def holding_queue(source: Source) -> FileLock:
    """A fit's job and a re-rank take turns."""
    source.folder.mkdir(parents=True, exist_ok=True)
    return FileLock(source.folder / "queue.lock", thread_local=False)


def sync_cases(source: Source, job: Job | None = None) -> None:
    """Explaining tens of thousands of new cases takes a minute. A re-rank does not wait for that, but takes it over."""
    with holding_queue(source):
        source = Source.objects.get(pk=source.pk)  # as it is now that it is our turn
        if trained := source.active_model:
            waiting = source.jobs.filter(kind=tasks.refresh_queue.name, state__in=Job.UNFINISHED)
            for number, batch in enumerate(_changed_cases(source, pool_of(trained))):
                if number and waiting.exclude(pk=job and job.pk).exists():
                    tasks.rerank(source, None)
                    break
                store_cases(list(batch))
                QueueState.touch(source.pk)
        else:
            source.cases.filter(worked=False).delete()
        QueueState.touch(source.pk)
        _announce(source)
        _forget_gone(source)


def held_items(source: Source) -> pl.DataFrame:
    """The items of the source's worked cases, as they were when each was taken up."""
    stored = frame_of(source.cases.filter(worked=True), id=pl.Int64, entity=pl.String, findings__members=pl.String)
    return exploded(stored.rename({"id": "case_id", "findings__members": "members"}))


def _changed_cases(source: Source, pool: Pool) -> Iterator[Iterator[tuple[Case, Findings]]]:
    """Store all that needs no explaining, then give the cases that do in batches, the most urgent first."""
    labels, held = label_rows(source), held_items(source)
    pool.include(labels)
    items = with_holders(ranked_items(pool, labels, source.learns_from_verdicts), held, pool.model.recipe.kind)
    placed = placed_items(pool, items, list(source.rules.in_force().order_by("pk")))
    groups = groups_of(pool, placed.filter(pl.col("holder").is_null()))

    untouched = source.cases.filter(worked=False)
    stored = frame_of(untouched.exclude(status=Status.GONE), **STORED_RANKS, digest=pl.Int64)
    same = groups.join(stored.select("id", "digest").unique("digest"), on="digest")
    changed = groups.join(same, on="digest", how="anti", maintain_order="left")
    changed = with_links(with_ids(changed, _candidates(untouched, changed, same["id"])), held)
    staying = pl.concat(part.select("id", *RANKS) for part in (same, changed)).drop_nulls("id")
    let_go(stored.join(staying, on="id", how="anti")["id"])
    store_ranks(_differing(staying, stored))
    _update_worked(source, placed.filter(pl.col("holder").is_not_null()))
    QueueState.objects.update_or_create(source=source, defaults={"overflowing": pool.overflowing})
    return (explained(pool, items, batch) for batch in changed.iter_slices(EXPLAINED_AT_ONCE))


def _differing(wanted: pl.DataFrame, stored: pl.DataFrame) -> pl.DataFrame:
    return wanted.select("id", *RANKS).join(stored, on=["id", *RANKS], how="anti", nulls_equal=True)


def _candidates(untouched: QuerySet[Case], groups: pl.DataFrame, taken: pl.Series) -> pl.DataFrame:
    """The cases that these groups may have been."""
    if groups.height <= BATCH:
        named, ownerless = groups["entity"].drop_nulls().unique(), groups["record"].drop_nulls().cast(pl.String)
        untouched = untouched.filter(Q(entity__in=named) | Q(entity="", record__in=ownerless))
    cases = frame_of(untouched, id=pl.Int64, status=pl.String, **SUBJECT).filter(~pl.col("id").is_in(taken.implode()))
    return cases.with_columns(*AS_ENGINE_KEYS, is_gone=pl.col("status") == Status.GONE.value)


def _update_worked(source: Source, items: pl.DataFrame) -> None:
    """A worked case without a verdict still moves with the queue, and rules still apply to it."""
    unjudged = source.cases.filter(worked=True, verdict="")
    stored = frame_of(unjudged, **STORED_RANKS, rule_id=pl.Int64)
    rule = pl.when(pl.col("rule_id").null_count() == 0).then(pl.first("rule_id"))
    wanted = items.group_by(id="holder").agg(*ranks(), rule_id=rule).join(stored, on="id", how="semi")
    store_ranks(_differing(wanted, stored))
    rules = stored.select("id", was="rule_id").join(wanted, on="id", how="left")
    for (rule_id,), cases in rules.filter(pl.col("rule_id").ne_missing(pl.col("was"))).group_by("rule_id"):
        unjudged.filter(pk__in=cases["id"]).update(rule=rule_id, status=Status.SUPPRESSED if rule_id else Status.OPEN)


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
    source.cases.filter(stale, status=Status.GONE).delete()

"""Write the priorities that a re-rank has changed."""

import polars as pl
from django.db import connection, transaction

from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.cases.groups import ranks
from geoanomaly_web.triage.members import frame_of
from geoanomaly_web.triage.models import Case

RANKS = ("priority", "lift", "moved_by_id")
STORED_RANKS = {"id": pl.Int64, "priority": pl.Float64, "lift": pl.Float64, "moved_by_id": pl.Int64}
BATCH = 500
# One verdict nudges most of a long queue. Past its head, a nudge is not worth a write.
HEAD, NUDGE = 1_000, 0.1


def rank_batches(wanted: pl.DataFrame, stored: pl.DataFrame) -> list[pl.DataFrame]:
    """The cases to write, starting with those that are or were the most urgent."""
    both = wanted.select("id", *RANKS).join(stored, on="id", suffix=" was")
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name} was")) for name in RANKS)
    is_nudge = ((pl.col("priority") - pl.col("priority was")).abs() < NUDGE) & (pl.col("lift") != 0)
    ordered = both.sort(pl.max_horizontal("priority", "priority was"), descending=True)
    return list(ordered.filter(differs, ~is_nudge | (pl.int_range(pl.len()) < HEAD)).iter_slices(BATCH))


def store_ranks(cases: pl.DataFrame) -> None:
    """In plain SQL, which is many times as fast as `bulk_update`. By id, the order in which everyone takes locks."""
    statement = f"UPDATE {Case._meta.db_table} SET {', '.join(f'{name} = %s' for name in RANKS)} WHERE id = %s"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.executemany(statement, cases.sort("id").select(*RANKS, "id").rows())


def update_worked(source: Source, items: pl.DataFrame) -> None:
    """A worked case without a verdict still moves with the queue, and rules still apply to it."""
    unjudged = source.cases.filter(worked=True, verdict="")
    stored = frame_of(unjudged, **STORED_RANKS, rule_id=pl.Int64)
    rule = pl.when(pl.col("rule_id").null_count() == 0).then(pl.first("rule_id"))
    wanted = items.group_by(id="holder").agg(*ranks(), rule_id=rule)
    for batch in rank_batches(wanted, stored):
        store_ranks(batch)
    rules = stored.select("id", was="rule_id").join(wanted, on="id", how="left")
    for (rule_id,), cases in rules.filter(pl.col("rule_id").ne_missing(pl.col("was"))).group_by("rule_id"):
        status = Case.Status.SUPPRESSED if rule_id else Case.Status.OPEN
        unjudged.filter(pk__in=cases["id"]).update(rule=rule_id, status=status)

"""Keep the features' state at a few midnights, so that new events are scored from there and not from the start."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import polars as pl
from django.utils import timezone

from detectors.core.archive import Tree, save_tree
from detectors.core.words import Kind
from geoanomaly_web.sources.models import Source
from geoanomaly_web.training.manifest import BEGINNING, fresh_name
from geoanomaly_web.training.models import TrainedModel

DAY = timedelta(days=1)
# A smaller log is scored whole in the time that it takes to save and load a state.
FEWEST_EVENTS = 50_000


class Replay:
    """A source's events from one midnight on, cut at the midnights that later events are likely to follow."""

    def __init__(self, trained: TrainedModel, since: datetime = BEGINNING) -> None:
        self.folder, self.store, self.since = trained.folder, trained.source.store, since
        self.saved: dict[str, str] = {}
        self.cuts: list[datetime] = []
        first, last = self.store.span()
        if first and last and can_be_cut(trained.source) and trained.source.stored_events >= FEWEST_EVENTS:
            # One line dated far ahead must not draw the checkpoints away from where the feed really is.
            latest = midnight(min(last, timezone.now()))
            likely = {latest - DAY, latest, midnight(trained.stale_since or latest)}
            self.cuts = sorted(cut for cut in likely if cut > max(since, first))

    def __iter__(self) -> Iterator[pl.DataFrame]:
        for since, until in pairwise([None if self.since == BEGINNING else self.since, *self.cuts, None]):
            yield from self.store.chunks(since, until)

    def before_chunk(self, chunk: pl.DataFrame, state: Tree) -> None:
        start = chunk.select(pl.min("time")).item()
        if reached := {cut.isoformat() for cut in self.cuts if cut <= start} - self.saved.keys():
            name = fresh_name(".state")
            save_tree(self.folder / name, state)
            self.saved |= dict.fromkeys(reached, name)


def can_be_cut(source: Source) -> bool:
    """A trace may run past any midnight, and a record without a time is on neither side of one."""
    return source.kind != Kind.TRACES and not any(part.timeless for part in source.store.snapshot().parts)


def midnight(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)

"""A few events as a page shows them, so that an analyst can see how a log was read."""

from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from geoanomaly_web.sources.models import Upload

if TYPE_CHECKING:
    import polars as pl

SAMPLE_ROWS = 5
MOST_FIELDS = 40


def sample_events(uploads: Sequence[Upload]) -> dict[str, Any] | None:
    """The first events of the first of these uploads that has any."""
    from detectors.core.reasons import Selector

    if not (upload := next((each for each in uploads if each.state == Upload.State.READ and each.accepted), None)):
        return None
    first = upload.first
    opening = (
        Selector(first, first + timedelta(hours=6), {"weight": [1]})
        if first
        else Selector(values={"row": list(range(50))})
    )
    return table_of(upload.source.store.select(opening, limit=SAMPLE_ROWS), upload.source.entity_noun)


def table_of(events: "pl.DataFrame", noun: str) -> dict[str, Any] | None:
    from detectors.core.schema import FIELD, names_under

    fields = {FIELD + name: name for name in names_under(FIELD, events)[:MOST_FIELDS]}
    titles = {"time": "time (UTC)", "entity": noun, "action": "action", **fields}
    shown = [column for column in titles if events[column].count()]
    rows = [[_text(value) for value in row] for row in events.select(shown).rows()]
    return {"head": [titles[column] for column in shown], "rows": rows} if rows else None


def _text(value: Any) -> str:
    if hasattr(value, "strftime"):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else value

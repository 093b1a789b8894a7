"""Filters that write times and scores the same way on every page."""

from datetime import UTC, datetime

from django import template

register = template.Library()


@register.filter
def moment(time: datetime | None) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if time else "–"


@register.filter
def one_in(score: float | None) -> str:
    from detectors.tuning.thresholds import one_in

    return "–" if score is None else one_in(score)

from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from detectors.core.text import printable
from geoanomaly_web.pages.templatetags.figures import one_in
from geoanomaly_web.triage.models import Case
from geoanomaly_web.triage.models.labels import Subject

register = template.Library()
TONES = {"malicious": "bad", "expected": "good", "unsure": "warn", "open": "info"}


@register.filter
def plain(text: object) -> str:
    """A log's text with its invisible characters spelt out, so that it cannot reorder or hide what is around it."""
    return printable(str(text))


@register.filter
def minute(time: datetime | None) -> str:
    """For tables whose heading says UTC."""
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M}" if time else "–"


@register.filter
def duration(subject: Subject) -> str:
    span = subject.end - subject.start if subject.start and subject.end else timedelta(0)
    for unit, size, least in (("d", 86400, 2), ("h", 3600, 1), ("min", 60, 1)):
        if span.total_seconds() >= least * size:
            return f"{span.total_seconds() / size:.0f} {unit}"
    return ""


@register.filter
def rarity(case: Case) -> str:
    return one_in(case.score) if case.calibrated else "–"


@register.filter
def tone(word: str) -> str:
    """The badge class for a verdict or a status."""
    return TONES.get(word, "")


@register.simple_tag
def entity_url(source_id: int, name: str) -> str:
    return f"{reverse('triage:entity', args=[source_id])}?{urlencode({'name': name})}"

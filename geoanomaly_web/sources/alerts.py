"""Tell people when a feed goes wrong in ways that fail no job."""

from datetime import timedelta
from itertools import pairwise

from django.db import transaction
from django.utils import timezone
from django.utils.timesince import timesince

from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.signals import source_alert

RECENT_UPLOADS = 20
FEWEST_REJECTS, REJECT_FACTOR, REJECT_MARGIN = 10, 2, 0.02
FEWEST_ARRIVALS = 4
# Long enough to hold a few weekends, which are quiet without being silent.
RHYTHM_SPAN = timedelta(days=30)
SHORTEST_SILENCE = timedelta(hours=1)


def warn_of_rejects(upload: Upload) -> None:
    """A run of bad uploads is shown on each, and notified once."""
    earlier = list(
        upload.source.uploads.filter(state=Upload.State.READ, pk__lt=upload.pk).order_by("-pk")[:RECENT_UPLOADS]
    )
    sound = [before.receipt for before in earlier if before.receipt and not before.warning]
    if not upload.receipt or not sound or upload.warning:
        return
    usual = sum(receipt["rejected"] for receipt in sound) / sum(receipt["read"] for receipt in sound)
    rejected, read = upload.receipt["rejected"], upload.receipt["read"]
    if rejected >= FEWEST_REJECTS and rejected / read > REJECT_FACTOR * usual + REJECT_MARGIN:
        upload.warning = f"{rejected / read:.0%} of the records in {upload} were rejected; usually {usual:.0%}."
        upload.save(update_fields=["warning"])
        if not earlier[0].warning:
            alert(upload.source, f"Rejects jumped in {upload.source}", f"{upload.warning} Its format may have changed.")


def notice_silence() -> None:
    """A feed is silent after twice its longest recent pause. Its next upload ends that."""
    for source in Source.objects.filter(is_silent=False):
        fed = source.uploads.exclude(route=Upload.Route.PAGE).order_by("created").values_list("created", flat=True)
        if not (last := fed.last()):
            continue
        arrivals = list(fed.filter(created__gt=last - RHYTHM_SPAN))
        # Files that come together are one arrival, and a backfill sets no rhythm.
        pauses = [pause for before, after in pairwise(arrivals) if (pause := after - before) > timedelta(seconds=30)]
        if len(pauses) + 1 >= FEWEST_ARRIVALS and timezone.now() - last > max(2 * max(pauses), SHORTEST_SILENCE):
            with transaction.atomic():
                if Source.objects.filter(pk=source.pk, is_silent=False).update(is_silent=True):
                    alert(source, f"{source} has fallen silent", f"Nothing has arrived for {timesince(last)}.")


def alert(source: Source, title: str, text: str) -> None:
    source_alert.send_robust(Source, source=source, title=title, text=text)

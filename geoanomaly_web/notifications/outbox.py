"""Queue messages, and deliver each at least once, with growing pauses between attempts."""

from dataclasses import asdict
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import F
from django.utils import timezone
from urllib3.exceptions import HTTPError

from detectors.core.text import printable
from geoanomaly_web.jobs.kinds import QUICK, hint
from geoanomaly_web.notifications import webhooks
from geoanomaly_web.notifications.message import Message, Undeliverable
from geoanomaly_web.notifications.models import Delivery, Destination

PAUSES = [timedelta(minutes=minutes) for minutes in (1, 5, 30, 120, 480)]
KEEP_LOG = timedelta(days=90)


def send(destination: Destination, message: Message) -> None:
    delivery = destination.deliveries.create(title=printable(message.title)[:300], message=asdict(message))
    hint("deliver", delivery.pk, QUICK)


def send_due() -> None:
    for pk in Delivery.objects.filter(state=Delivery.State.WAITING, due__lte=timezone.now()).values_list(
        "pk", flat=True
    ):
        hint("deliver", pk, QUICK)
    Delivery.objects.filter(created__lt=timezone.now() - KEEP_LOG).delete()


def deliver(delivery_id: int) -> None:
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery_id)
    # Moving `due` on is the claim: it shuts other workers out, and brings the message back if this one dies.
    if not row.filter(state=Delivery.State.WAITING, due__lte=now).update(
        due=now + PAUSES[0], attempts=F("attempts") + 1
    ):
        return
    delivery = row.select_related("destination").get()
    try:
        _transmit(delivery)
    except (Undeliverable, OSError, HTTPError, ValueError) as error:
        if isinstance(error, Undeliverable) or delivery.attempts > len(PAUSES):
            row.update(state=Delivery.State.FAILED, error=printable(str(error)), message=None)
        else:
            row.update(due=now + PAUSES[delivery.attempts - 1], error=printable(str(error)))
    else:
        row.update(state=Delivery.State.SENT, error="", message=None)


def _transmit(delivery: Delivery) -> None:
    destination, message = delivery.destination, Message(**delivery.message or {})
    if destination.is_webhook:
        webhooks.post(destination.target, destination.secret, str(delivery.key), message)
    elif settings.CAN_SEND_MAIL:
        body = "\n\n".join([*map(printable, message.lines), message.url])
        send_mail(f"[geoanomaly] {delivery.title}", body, None, [destination.target])
    else:
        raise Undeliverable("This installation sends no mail: set EMAIL_URL.")

"""The Elastic Common Schema, with nested or dotted keys."""

import polars as pl

from detectors.readers.columns import first, has, part, with_outcome, words
from detectors.readers.formats.base import Format

failed = pl.when(has("event.outcome", "success|failure")).then(has("event.outcome", "failure"))
user = first("user.name", "user.email", "source.user.name", "client.user.name", "user.id")
address = first("source.ip", "client.ip", "source.address")
category = part("event.category", r"(\w+)")  # a list, or in older versions one word


def either_side(name: str) -> pl.Expr:
    return first(f"source.{name}", f"client.{name}")


FORMATS = [
    Format(
        "ecs",
        "Elastic Common Schema",
        marks=tuple(("@timestamp", name) for name in ("ecs.version", "event.action", "event.dataset", "log.level")),
        time="@timestamp",
        entity=first(user, address),
        action=with_outcome(words(first("event.action", "http.request.method", category, "log.level")), failed),
        failed=failed,
        standby="program",
        sensitive=has("event.action", r"(?i)audit.log.cleared|added.user.account|user.?(add|creat)|changed.audit"),
        categories={
            "address": address,
            "account": pl.when(has("event.category", "authentication")).then(user),
            "host": first("host.name", "host.hostname"),
            "country": either_side("geo.country_iso_code"),
            "user agent": "user_agent.original",
            "resource": first("url.path", "url.original", "file.path", "process.executable"),
        },
        numbers={
            "bytes": first("http.response.body.bytes", "network.bytes"),
            "latitude": either_side("geo.location.lat"),
            "longitude": either_side("geo.location.lon"),
        },
        spares={
            "program": first(
                "service.name", "process.name", "log.logger", "event.dataset", "host.name", pl.lit("application")
            )
        },
    )
]

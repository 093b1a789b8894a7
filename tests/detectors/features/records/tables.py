"""A generated table of connections: web requests and name look-ups, from ten addresses."""

from datetime import timedelta

import numpy as np
import polars as pl

from tests.detectors.frames import MONDAY


def connections(count=600, seed=0):
    rng = np.random.default_rng(seed)
    is_web = rng.random(count) < 0.5
    return pl.DataFrame(
        {
            "protocol": np.where(is_web, "tcp", "udp"),
            "service": np.where(is_web, "http", "dns"),
            "sent": (np.where(is_web, 5000, 60) * rng.lognormal(0, 0.15, count)).round(),
            "duration": rng.lognormal(0, 0.3, count).round(3),
        }
    )


def between_hosts(table, start=MONDAY):
    row = pl.int_range(pl.len())
    return table.with_columns(
        time=pl.lit(start) + row * timedelta(seconds=20),
        src_ip=pl.format("10.0.0.{}", row % 10),
        dst_ip=pl.format("10.0.1.{}", row % 3),
    )


def changed(table, rows, **values):
    is_chosen = pl.int_range(pl.len()).is_in(rows)
    return table.with_columns(
        pl.when(is_chosen).then(pl.lit(to)).otherwise(name).alias(name) for name, to in values.items()
    )

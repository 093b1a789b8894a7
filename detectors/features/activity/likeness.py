"""Points that lie near each other where an analyst would call the items alike."""

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.core.schema import FEATURE
from detectors.features.activity import evidence

WIDTH = 16


def likeness_of(items: pl.DataFrame) -> Floats:
    """How each item was strange and about what; then, with less weight, what it did and when."""
    counts = items.select(pl.selectors.starts_with(FEATURE)).to_numpy().astype(np.float32)
    if evidence.FINDINGS not in items:
        return _narrowed(np.log1p(counts), 2 * WIDTH)
    total = counts.sum(axis=1, keepdims=True)
    angle = items["start"].dt.hour().to_numpy()[:, None] * np.float32(np.pi / 12)
    background = [_narrowed(np.sqrt(counts / total), WIDTH), np.log10(total), np.sin(angle) / 2, np.cos(angle) / 2]
    return np.hstack([np.log1p(evidence.strengths(items)), _subjects(items), *(0.5 * part for part in background)])


def _subjects(items: pl.DataFrame) -> Floats:
    """Each action or value points in a direction of its own, as far as its finding is strong."""
    found = evidence.unpacked(items, "signal", "subject", "detail", "strength")
    subject = pl.when(pl.col("signal").cast(pl.String).str.starts_with("new")).then("detail").otherwise("subject")
    found = found.with_columns(subject=subject).drop_nulls("subject")
    bits = found["subject"].hash().to_numpy()[:, None] >> np.arange(WIDTH, dtype=np.uint64) & 1
    arrows = (bits.astype(np.float32) * 2 - 1) * (found["strength"].to_numpy()[:, None] - 0.5) / (4 * np.sqrt(WIDTH))
    return np.column_stack([np.bincount(found["item"], arrow, items.height) for arrow in arrows.T]).astype(np.float32)


def _narrowed(table: Floats, width: int) -> Floats:
    """A random projection keeps distances roughly as they were."""
    if table.shape[1] <= width:
        return table
    return table @ np.random.default_rng(0).normal(0, width**-0.5, (table.shape[1], width)).astype(np.float32)

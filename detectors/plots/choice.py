"""Which features to show before the analyst has chosen."""

import polars as pl

from detectors.core.schema import FEATURE, names_under

SAMPLE = 50_000
STRANGEST = 30


def features_by_interest(items: pl.LazyFrame) -> list[str]:
    """First come those that vary enough to make a bell, and in which the strangest items stand out."""
    sample = items.select("score", pl.selectors.starts_with(FEATURE)).tail(SAMPLE).collect()
    strangest = sample.top_k(STRANGEST, by="score")

    def interest(name: str) -> float:
        values = sample[FEATURE + name].drop_nulls()
        if values.is_empty():
            return -1
        variety = 1 - values.unique_counts().to_numpy().max() / len(values)
        return variety * (1 + (strangest[FEATURE + name] > values.quantile(0.99)).sum())

    return sorted(names_under(FEATURE, sample), key=interest, reverse=True)

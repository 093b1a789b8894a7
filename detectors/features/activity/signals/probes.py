"""Failed requests for paths that were never served."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from detectors.core.reasons import Selector
from detectors.core.schema import RESOURCE
from detectors.features.activity import phrases
from detectors.features.activity.findings import SEPARATOR, Finding, Signal, findings
from detectors.features.activity.history import History
from detectors.features.activity.scene import FAILED, Scene
from detectors.features.activity.windows import Windows

# What browsers and crawlers ask any site for, unprompted.
CUSTOMARY = r"^/(favicon|apple-touch-icon|robots\.txt|sitemap|browserconfig\.xml|(app-)?ads\.txt|\.well-known/)"
# What intruders look for: ways in, scripts, secrets.
SOUGHT = r"(?i)admin|login|editor|passwd|\.\./|/\.(env|git|ssh|aws)|\.(php|aspx?|jsp|cgi|sql|bak)\b"
# How much of a probe a missing path is: one of those, one in a folder that is served, or any other.
SOUGHT_WORTH, BROKEN_LINK, STRAY_PATH = 1.5, 0.2, 0.5
path = pl.col("path")


def served(windows: Windows) -> pl.DataFrame:
    """Each path that was served, and the start of the `first` window in which it was."""
    paths, first = pl.Series(dtype=pl.String), np.zeros(0, int)
    for cells in windows.categories:
        if cells.name == RESOURCE:
            paths, first = cells.values, np.full(len(cells.values), np.iinfo(int).max)
            np.minimum.at(first, cells.value, windows.start[cells.item])
    return pl.DataFrame({"path": paths, "first": first}).filter(path.str.starts_with("/"), first < np.iinfo(int).max)


def find(history: History) -> Iterator[pl.DataFrame]:
    windows = history.windows
    if RESOURCE not in windows.fields(pl.String):
        return
    surveyed = history.fitted["served"].with_columns(first=pl.lit(np.iinfo(int).min, pl.Int64))
    paths = pl.concat([surveyed, history.memory.carried("served", served(windows))]).group_by("path").min()
    history.memory.pass_on("served", paths)
    failed = windows.events_where(pl.col("failed"), ~pl.col("sign_in"), path=RESOURCE, weight="weight")
    failed = failed.filter(path.str.starts_with("/"), ~path.str.contains(CUSTOMARY))
    failed = failed.with_columns(start=windows.start[failed["item"].to_numpy()]).join(paths, on="path", how="left")
    missing = failed.filter(pl.col("first").fill_null(np.iinfo(int).max) > pl.col("start"))

    folder = path.str.extract(r"^(/[^/]+/)").alias("folder")
    folders = paths.group_by(folder).agg(opened=pl.min("first"))
    missing = missing.with_columns(folder).join(folders, on="folder", how="left")
    worth = pl.when(path.str.contains(SOUGHT)).then(SOUGHT_WORTH).when(pl.col("opened") <= pl.col("start"))
    missing = missing.with_columns(worth=worth.then(BROKEN_LINK).otherwise(STRAY_PATH))
    rows = (
        missing.sort("worth", "path", descending=[True, False])
        .group_by("item")
        .agg(pl.col("worth").filter(path.is_first_distinct()).sum(), path.unique(maintain_order=True), pl.sum("weight"))
    )
    # A client that asks for nothing else came only to probe.
    share = pl.col("weight") / windows.items["events"].gather(rows["item"])
    yield findings(
        rows,
        item="item",
        strength=2.7 + 4 * pl.col("worth").log10() + 1.5 * share,
        subject=path.list.first(),
        detail=path.list.join(SEPARATOR),
        observed="weight",
    )


def tell(found: Finding, scene: Scene) -> tuple[str, Selector]:
    paths = found.values
    what = "a path that was" if len(paths) == 1 else f"{len(paths):,} paths that were"
    text = f"{phrases.counted(found.observed, 'failed request')} for {what} never served: {phrases.listed(paths)}"
    return text, scene.select({RESOURCE: paths} | FAILED)


PROBES = Signal(
    "probing", "Failed requests for paths that were never served", find, tell, hostile=True, by_subject=False
)

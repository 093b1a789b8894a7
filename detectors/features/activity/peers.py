"""Peer groups, found from behaviour: entities that do the same things at the same times of day."""

import numpy as np
import polars as pl

from detectors.core.points import Floats
from detectors.features.activity.codes import Codes, coded

MOST_GROUPS = 24
MOST_MEMBERS = 100_000
FEWEST_EVENTS = 10
FEWEST_PEERS = 4
QUARTERS = 8  # parts of a day
PEERS_SCHEMA = pl.Schema({"entity": pl.String(), "group": pl.UInt8(), "profile": pl.List(pl.Float32)})


def peer_groups(usage: pl.DataFrame, actions: list[str]) -> pl.DataFrame:
    """Each entity's `group`, from 1, and its `profile`; from rows of `entity`, `action`, `part` and `count`."""
    totals = usage.group_by("entity").agg(pl.col("count").sum()).filter(pl.col("count") >= FEWEST_EVENTS)
    usage = usage.join(totals.top_k(MOST_MEMBERS, by=["count", "entity"]), on="entity", how="semi")
    if usage.is_empty():
        return pl.DataFrame(schema=PEERS_SCHEMA)
    entities, entity = coded(usage["entity"])
    action = usage["action"].cast(pl.Enum(actions), strict=False).to_physical().fill_null(len(actions)).to_numpy()
    counts = np.zeros((len(entities), QUARTERS + len(actions) + 1))
    for column in (usage["part"].to_numpy(), action.astype(int) + QUARTERS):
        np.add.at(counts, (entity, column), usage["count"].to_numpy().astype(float))
    profiles = np.sqrt(counts / counts.sum(axis=1, keepdims=True)).astype(np.float32)
    return pl.DataFrame({"entity": entities, "group": _k_means(profiles) + 1, "profile": profiles}).cast(PEERS_SCHEMA)


def nearest_peers(peers: pl.DataFrame, entity: str, most: int = 20) -> list[str]:
    own = peers.filter(pl.col("entity") == entity)
    others = peers.filter(pl.col("group").is_in(own["group"].implode()), pl.col("entity") != entity)
    if others.is_empty():
        return []
    closeness = np.array(others["profile"].to_list()) @ own["profile"][0].to_numpy()
    return others["entity"].gather(np.argsort(-closeness, kind="stable")[:most]).to_list()


def _k_means(profiles: Floats) -> Codes:
    """Lloyd's rounds. A centre with too few members gives them up."""
    centres = _far_apart(profiles, int(np.clip(np.sqrt(len(profiles) / 3), 1, MOST_GROUPS)))
    for _ in range(12):
        group = np.argmax(profiles @ centres.T - (centres**2).sum(axis=1) / 2, axis=1)
        sizes = np.bincount(group)
        kept = np.flatnonzero(sizes >= min(FEWEST_PEERS, sizes.max()))
        centres = (group == kept[:, None]) @ profiles / sizes[kept, None].astype(np.float32)
    return group


def _far_apart(profiles: Floats, count: int) -> Floats:
    """The starts of greedy k-means++: of a few drawn by their distance from the others, the one that helps most."""
    random, chosen, gaps = np.random.default_rng(0), [], np.full(len(profiles), 4.0)
    for _ in range(count):
        drawn = random.choice(len(profiles), 4, p=gaps / gaps.sum())
        # Every profile's squared length is 2.
        left = np.minimum(gaps, np.maximum(4 - 2 * profiles[drawn] @ profiles.T, 1e-6))
        chosen.append(drawn[best := left.sum(axis=1).argmin()])
        gaps = left[best]
    return profiles[chosen]

"""The geometric detectors beside SciPy, scikit-learn and faiss. Slow peers are timed on a sample of the queries."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import faiss
import numpy as np
import polars as pl
from scipy.spatial import cKDTree
from scipy.stats import spearmanr
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import OneClassSVM

from benchmarks.harness import GEOANOMALY, SEED, SHARED, Row, cost_of, seconds_of
from detectors.algorithms.distinct import Distinct
from detectors.algorithms.knn import Knn
from detectors.algorithms.svm import Svm
from detectors.core.words import DETECTOR_NAMES
from detectors.demo import generate, write_log
from detectors.features.normalisation import Normalisation

K = 20
SHAPES = ((300_000, 2), (100_000, 8), (40_000, 16), (30_000, 64), (15_000, 256), (8_000, 1024))
SAMPLED_QUERIES, PATIENCE = 2000, 15  # a peer that would take more seconds than this answers only the sample
CALLS_A_TRACE = 16
USER_HOURS_A_USER = 178  # in 30 generated days, at the least
# Builds a peer's index, and returns a function from queries to their distances.
Peer = Callable[[np.ndarray], Callable[[np.ndarray], np.ndarray]]


def kd_tree(points: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    tree = cKDTree(points)
    return lambda queries: tree.query(queries, K + 1, workers=-1)[0]


def scikit_learn(points: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    index = NearestNeighbors(n_neighbors=K + 1, n_jobs=-1).fit(points)
    return lambda queries: index.kneighbors(queries)[0]


def faiss_flat(points: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return lambda queries: index.search(queries, K + 1)[0]


PEERS: dict[str, Peer] = {"cKDTree": kd_tree, "scikit-learn": scikit_learn, "faiss flat": faiss_flat}


def rows(quick: bool) -> Iterator[Row]:
    rng = np.random.default_rng(SEED)
    Knn(k=K).fit_raw(warm_up := rng.normal(size=(300, 3)))
    Knn(k=K).fit_raw(warm_up.repeat(100, axis=1))
    Svm().fit_raw(warm_up)
    kdd = pl.read_csv(SHARED / "benchmarks/kdd/log.csv.gz", infer_schema_length=None)
    yield knn_row("kdd", standard(kdd), 10, quick)
    yield knn_row("generated user-hours", standard(user_hours(100_000 if quick else 500_000)), 10, quick)
    for shape in SHAPES:
        yield knn_row("normal noise", rng.normal(size=shape), 1 / 1.2, quick)
    for nu in (0.05,) if quick else (0.05, 0.5):
        yield svm_row(standard(kdd.head(10_000 if quick else 40_000)), nu)
    yield from scan_rows(kdd, 100_000 if quick else 1_000_000)


def standard(table: pl.DataFrame) -> np.ndarray:
    return Normalisation.fit(table, "standard", {}).points(table)


def user_hours(count: int) -> pl.DataFrame:
    events = generate(count // USER_HOURS_A_USER + 50, 30, SEED).events.with_columns(pl.col("time").dt.truncate("1h"))
    counts = events.group_by("user", "time", "action", maintain_order=True).len()
    return counts.pivot("action", values="len").drop("user", "time").fill_null(0).head(count)


def knn_row(name: str, points: np.ndarray, ratio: float, quick: bool) -> Row:
    found: list[np.ndarray] = []
    ours = seconds_of(lambda: found.append(Knn(k=K).fit_raw(points)), repeats=2)
    # Every peer runs a sample of the queries, and the one that is fastest there runs them all, if time allows.
    some = np.arange(0, len(points), len(points) // SAMPLED_QUERIES)
    seconds = {title: peer_seconds(peer, points, points[some]) for title, peer in PEERS.items()}
    fastest = min(seconds, key=seconds.__getitem__)
    sampled = quick or seconds[fastest] > PATIENCE
    theirs = seconds[fastest] if sampled else peer_seconds(PEERS[fastest], points, points)
    exact = np.allclose(found[0][some[::10]], kd_tree(points)(points[some[::10]]).sum(axis=1), rtol=1e-3, atol=0)
    distinct = len(Distinct.among(points).weights)
    return Row(
        f"exact knn, k = {K}: {name}, {len(points):,} × {points.shape[1]} ({distinct:,} distinct)",
        f"{ours:.2f} s, {theirs / ours:.1f} times as fast; sums {'equal' if exact else 'DIFFER'}",
        f"{fastest} {theirs:.1f} s" + f", scaled up from {len(some):,} queries" * sampled,
        f"{ratio:.2g} times; sums equal to 1e-3",
        exact and theirs / ours >= ratio,
    )


def peer_seconds(peer: Peer, points: np.ndarray, queries: np.ndarray) -> float:
    """The time to build the index and to query every point, in proportion to these queries."""
    built: list[Callable[[np.ndarray], np.ndarray]] = []
    building = seconds_of(lambda: built.append(peer(points)))
    return building + seconds_of(lambda: built[0](queries)) * len(points) / len(queries)


def svm_row(points: np.ndarray, nu: float) -> Row:
    gamma, found = 1 / (points.shape[1] * points.var()), []
    ours = seconds_of(lambda: found.append(Svm(nu=nu, gamma=gamma).fit_raw(points)))
    peer = OneClassSVM(nu=nu, gamma=gamma)
    every = 10 if nu > 0.1 else 1  # scikit-learn scores slowly with many support vectors
    theirs = seconds_of(lambda: peer.fit(points))
    theirs += every * seconds_of(lambda: found.append(-peer.decision_function(points[::every])))
    correlation = spearmanr(found[0][::every], found[1]).statistic
    return Row(
        f"svm, nu = {nu}: fit and score {len(points):,} rows of kdd",
        f"{ours:.2f} s, {theirs / ours:.1f} times as fast; rank correlation {correlation:.4f}",
        f"scikit-learn {theirs:.1f} s" + ", its scoring scaled up from a tenth of the rows" * (every > 1),
        "10 times; .99",
        theirs / ours >= 10 and correlation >= 0.99,
    )


def scan_rows(kdd: pl.DataFrame, count: int) -> Iterator[Row]:
    writers: dict[str, Callable[[Path], object]] = {
        "user-hours": lambda log: write_log(log, count // USER_HOURS_A_USER, 30, SEED),
        "connections": lambda log: connections(kdd, count).write_csv(log),
        f"traces of {CALLS_A_TRACE} calls, nearly all distinct": lambda log: traces(count).write_csv(log),
    }
    with tempfile.TemporaryDirectory() as folder:
        for items, write in writers.items():
            write(log := Path(folder, "log.csv"))
            for detector in DETECTOR_NAMES:
                cost = cost_of(GEOANOMALY, "scan", log, "--detector", detector)
                ours = f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB"
                met = cost.seconds < 60 and cost.megabytes < 2000
                yield Row(f"scan with {detector}: {count:,} generated {items}", ours, target="60 s, 2 GB", met=met)


def connections(kdd: pl.DataFrame, count: int) -> pl.DataFrame:
    """Rows of kdd with their sizes jittered, so that nearly all are distinct."""
    jitter = pl.Series(np.random.default_rng(SEED).lognormal(0, 0.2, count))
    drawn = kdd.sample(count, with_replacement=True, seed=SEED)
    return drawn.with_columns((pl.col("src_bytes", "dst_bytes") * jitter).cast(int))


def traces(count: int) -> pl.DataFrame:
    """Walks among 40 calls, each of which has four that may follow it."""
    rng = np.random.default_rng(SEED)
    following = np.array([rng.choice(40, 4, replace=False) for _ in range(40)], np.uint8)
    calls = [rng.integers(0, 40, count, np.uint8)]
    while len(calls) < CALLS_A_TRACE:
        calls.append(following[calls[-1], rng.integers(0, 4, count)])
    numbers = pl.DataFrame({"trace": np.arange(count).repeat(CALLS_A_TRACE), "call": np.stack(calls, 1).ravel()})
    return numbers.select(trace=pl.format("t{}", "trace"), call=pl.format("c{}", "call"))

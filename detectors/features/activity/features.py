from datetime import timedelta
from functools import partial

import numpy as np
import polars as pl

from detectors.core.archive import Tree
from detectors.core.errors import InputError
from detectors.core.labels import in_baseline
from detectors.core.points import Floats, Points
from detectors.core.progress import Progress
from detectors.core.reasons import Reason
from detectors.core.schema import FEATURE, Events
from detectors.features.activity import evidence, phrases
from detectors.features.activity.counts import OTHER, Counts, count_table, other_actions
from detectors.features.activity.crowds import Notice, notices_of
from detectors.features.activity.history import History
from detectors.features.activity.likeness import likeness_of
from detectors.features.activity.peers import nearest_peers, peer_groups
from detectors.features.activity.scene import Scene
from detectors.features.activity.signals import SIGNALS
from detectors.features.activity.signals.probes import served
from detectors.features.activity.survey import action_shares, merged, norms_of, usage_of
from detectors.features.activity.telling import UNLIKE_EVERYONE, reasons_of
from detectors.features.activity.windows import Windows
from detectors.features.base import Features, Step

OPENING_EVENTS = 500_000  # everyone's usual amounts come from the log's first chunks, until they hold this many events
MOST_COUNTS = 300_000_000  # events times columns: a larger log gets fewer columns
FEWEST_COLUMNS, PLOTTED_COLUMNS, MOST_COLUMNS = 16, 64, 1000
COMPARED_COLUMNS = 16
SHORT_HISTORY = timedelta(days=14)
MOST_NOTICES = 5


class ActivityFeatures(Features):
    """`auto` works on the signals' findings, and the geometric detectors on the counts of actions."""

    # The survey's work on the first events, which the first step would otherwise repeat.
    _opening: tuple[pl.DataFrame, Windows] | None = None

    @property
    def _auto(self) -> bool:
        return self.recipe.detector == "auto"

    @property
    def _counts(self) -> Counts:
        return Counts(self.recipe, self.fitted)

    @property
    def _compared(self) -> list[str]:
        """The actions whose counts `auto` compares with everyone's."""
        on = [name for name in self.fitted["vocabulary"] if name not in self.recipe.off]
        return [] if UNLIKE_EVERYONE in self.recipe.off else on[:COMPARED_COLUMNS]

    def survey(self, events: Events, labels: pl.DataFrame, progress: Progress) -> None:
        opening: list[pl.DataFrame] = []
        usages: list[pl.DataFrame] = []
        for number, chunk in enumerate(events):
            progress("Surveying", number / (number + 4))
            usages.append(usage_of(chunk, self.recipe))
            if sum(map(len, usages)) > 3 * len(usages[0]):
                usages = [merged(usages)]
            if sum(map(len, opening)) < OPENING_EVENTS:
                opening.append(chunk)
        if not any(map(len, usages)):
            raise InputError("Nothing to fit on: the log has no event with a time and an entity.")
        usage = merged(usages)
        actions, total = action_shares(usage), int(usage["count"].sum())
        columns = int(np.clip(MOST_COUNTS // total, FEWEST_COLUMNS, PLOTTED_COLUMNS if self._auto else MOST_COLUMNS))
        vocabulary = [action for action in actions["action"].head(columns) if action != OTHER]
        self.fitted |= {
            "actions": actions,
            "vocabulary": vocabulary,
            # For `auto` the counts only feed plots, so on a very large log they may be narrow.
            "count type": "uint16" if self._auto and columns == FEWEST_COLUMNS else "uint32",
            "peers": peer_groups(usage, vocabulary[:PLOTTED_COLUMNS]),
        }
        if self._auto:
            self._survey_opening(opening[0] if len(opening) == 1 else pl.concat(opening, how="diagonal"), labels)

    def _survey_opening(self, events: pl.DataFrame, labels: pl.DataFrame) -> None:
        self._opening = events, (windows := Windows(events, self.recipe))
        trusted = in_baseline(windows.items, labels).to_numpy()
        self.fitted |= {
            "norms": {cells.name: norms_of(cells, windows, trusted) for cells in windows.amounts},
            "served": served(windows).select("path"),
            "fields": [phrases.field(field) for field in windows.fields(pl.String) + windows.fields(pl.Float64)],
        }

    def step(self, state: Tree, events: pl.DataFrame, labels: pl.DataFrame) -> tuple[pl.DataFrame, Tree]:
        return self.prepare(events)(state, labels)

    def prepare(self, events: pl.DataFrame) -> Step:
        opening, self._opening = self._opening, None
        windows = opening[1] if opening and opening[0] is events else Windows(events, self.recipe)
        if self._auto:
            windows.count_cells()
        return partial(self._step, windows)

    def _step(self, windows: Windows, state: Tree, labels: pl.DataFrame) -> tuple[pl.DataFrame, Tree]:
        vocabulary = self.fitted["vocabulary"]
        if self._auto:
            found = evidence.NO_FINDINGS
            if windows.count:
                history = History(windows, state, self.fitted, labels)
                found, state = evidence.gather(history), history.memory.to_tree()
            rows = found.select("item", pl.struct(pl.exclude("item")).alias(evidence.FINDINGS))
        else:
            rows = other_actions(windows, vocabulary)
        counts = count_table(windows, vocabulary, self.fitted["count type"])
        return windows.items.hstack(counts).with_columns(_by_item(rows, windows.count)), state

    def fit_map(self, items: pl.DataFrame) -> None:
        if not self._auto:
            self._counts.fit(items)
            return
        notes = [notice.text for notice in self.notices(items)[-MOST_NOTICES:]]
        if (span := items.select(pl.max("end") - pl.min("start")).item()) < SHORT_HISTORY:
            notes.append(
                f"History is short ({phrases.duration(span)}), so entities are judged mostly against each other. "
                "Odd hours, new values and slow changes show best after two weeks."
            )
        self.fitted["notes"] = notes

    def points(self, items: pl.DataFrame) -> Floats:
        """For `auto`, a column for each signal, and then the logarithms of the commonest actions' counts."""
        if not self._auto:
            return self._counts.points(items)
        points = evidence.strengths(items, spare=len(self._compared))
        for column, name in enumerate(self._compared, len(SIGNALS)):
            points[:, column] = np.log1p(items[FEATURE + name].to_numpy(), dtype=np.float32)
        return points

    def likeness(self, items: pl.DataFrame) -> Floats:
        return likeness_of(items)

    def coordinate(self, feature: str, values: Floats) -> tuple[int, Floats] | None:
        return None if self._auto else self._counts.map.coordinate(feature, values)

    def reasons(self, items: pl.DataFrame, contributions: Points) -> list[list[Reason]]:
        if not self._auto:
            return self._counts.reasons(items, np.asarray(contributions))
        rows = zip(items.iter_rows(named=True), np.asarray(contributions), strict=True)
        return [reasons_of(Scene(item, self.recipe), weights, self._compared) for item, weights in rows]

    def switches(self) -> dict[str, str]:
        counts = dict.fromkeys(self.fitted["vocabulary"], "How often this action happens in a window")
        if not self._auto:
            return counts | {OTHER: "How often any other action happens in a window"}
        signals = {name: signal.description for name, signal in SIGNALS.items()}
        signals[UNLIKE_EVERYONE] = "Counts of actions that are rare for anyone"
        fields = dict.fromkeys(self.fitted["fields"] + self.recipe.off, "The values of this field")
        return signals | fields | counts | signals

    @property
    def actions(self) -> list[str]:
        return self.fitted["actions"]["action"].head(MOST_COLUMNS).to_list()

    def notices(self, items: pl.DataFrame) -> list[Notice]:
        """The changes among these items that reached everyone at once, oldest first."""
        if not self._auto:
            return []
        found = evidence.unpacked(items, "signal", "subject", "detail", "strength", "crowd").drop_nulls("crowd")
        return notices_of(found.with_columns(items["start"].gather(found["item"])))

    def peers_of(self, entity: str) -> list[str]:
        """The entities of its peer group that behave most like it, nearest first."""
        return nearest_peers(self.fitted["peers"], entity)


def _by_item(rows: pl.DataFrame, count: int) -> pl.Series:
    """Rows of an `item` and a value, as a list of values for each item: null where it has none."""
    items, lists = rows.group_by("item", maintain_order=True).agg(pl.all())
    return lists.gather(pl.Series(dtype=pl.UInt32).clear(count).scatter(items, np.arange(len(items))))

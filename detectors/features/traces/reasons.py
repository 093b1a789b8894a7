"""From a detector's figures for runs to the stretches of a trace that made it strange, and to what it lacks."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from detectors.core.reasons import Reason, Selector
from detectors.features.runs import Runs, Sequences
from detectors.features.spectrum import Spectrum

WEIGHED_RUNS = 40
MOST_REASONS = 5
LEAST_SHARE = 0.05
RARE_SHARE = 0.1
MARKEDLY = 1.5  # times as often as usual, or as seldom
ORDINARY = "ordinary"
NAMED_ABSENT = 3
MOST_EVENTS = 5_000  # a reason that counted more selects the whole trace


@dataclass
class Finding:
    signal: str
    run: str
    text: str
    places: set[int]  # among the trace's calls
    weight: float


def reasons_of(
    items: pl.DataFrame, contributions: sparse.csr_array, spectrum: Spectrum, usual_calls: float
) -> list[list[Reason]]:
    reader = Reader(spectrum, Sequences(items["calls"]), usual_calls)
    reasons = []
    for trace, (entity, ids) in enumerate(zip(items["entity"], items["ids"], strict=True)):
        row = slice(*contributions.indptr[trace : trace + 2])
        findings = reader.findings(trace, contributions.indices[row], contributions.data[row])
        total = sum(finding.weight for finding in findings)
        first, *others = sorted(findings, key=lambda finding: -finding.weight)[:MOST_REASONS]
        kept = [first, *(finding for finding in others if finding.weight >= LEAST_SHARE * total)]
        reasons.append([reason(finding, finding.weight / total, entity, ids) for finding in kept])
    return reasons


def reason(finding: Finding, share: float, entity: str, ids: pl.Series) -> Reason:
    counted = {"id": ids.gather(sorted(finding.places)).to_list()} if 0 < len(finding.places) <= MOST_EVENTS else {}
    return Reason(finding.text, share, finding.signal, finding.run, Selector(values={"entity": [entity], **counted}))


class Reader:
    """Finds the runs behind coordinates in the traces that are being explained."""

    def __init__(self, spectrum: Spectrum, sequences: Sequences, usual_calls: float) -> None:
        self.spectrum, self.sequences, self.usual_calls = spectrum, sequences, usual_calls
        self.edges = spectrum.edges
        self.located = [part.locate(sequences) for part in spectrum.parts]

    def findings(self, trace: int, columns: np.ndarray, weights: np.ndarray) -> list[Finding]:
        """Runs that overlap tell one story, so the weightiest of them speaks for the rest."""
        held: list[Finding] = []
        absent: list[tuple[Runs, int, float]] = []
        for place in np.argsort(-weights, kind="stable")[: min(WEIGHED_RUNS, np.count_nonzero(weights))]:
            which = int(np.searchsorted(self.edges, columns[place], "right")) - 1
            part, row, weight = self.spectrum.parts[which], int(columns[place] - self.edges[which]), weights[place]
            if finding := self.held(trace, which, row, float(weight)):
                if same := next((earlier for earlier in held if earlier.places & finding.places), None):
                    same.weight += finding.weight
                elif finding.signal != ORDINARY:
                    held.append(finding)
            elif row < len(part.table) and not self.is_rare(part.table["holders"][row]):
                absent.append((part, row, float(weight)))
        return [*held, *([self.lacking(absent)] if absent else [])] or [self.length(trace)]

    def held(self, trace: int, which: int, row: int, weight: float) -> Finding | None:
        part, (starts, columns) = self.spectrum.parts[which], self.located[which]
        end, size = self.sequences.ends[trace], self.sequences.sizes[trace]
        own = slice(*np.searchsorted(starts, [end - size, end]))
        starts = starts[own][columns[own] == row]
        if not len(starts):
            return None
        places = np.unique(starts[:, None] + np.arange(part.length)) - (end - size + 1)
        run, traces = self.sequences.text(starts[0], part.length), self.spectrum.traces
        holders, count = part.table.row(row)[2:] if row < len(part.table) else (0, 0)
        did = f"Ran {run} {times(len(starts))}"
        if self.is_rare(holders):
            signal = "rare run"
            how_many = f"only {holders:,}" if holders else "almost none" if part.is_full else "none"
            text = f"{did}; it is in {how_many} of {traces_in_words(traces)}"
        else:
            signal = ORDINARY if 1 / MARKEDLY < len(starts) * holders / count < MARKEDLY else "unusual mix"
            text = f"{did}; usual is {times(round(count / holders))} in a trace that has it"
        return Finding(signal, run, text, set(places[(places >= 0) & (places < size - 2)].tolist()), weight)

    def is_rare(self, holders: int) -> bool:
        return holders <= max(RARE_SHARE * self.spectrum.traces, 1) and holders < self.spectrum.traces

    def lacking(self, absent: list[tuple[Runs, int, float]]) -> Finding:
        shortest = [part.table.row(row)[1:3] for part, row, _ in absent if part.length == absent[0][0].length]
        runs, holders = zip(*shortest[:NAMED_ABSENT], strict=True)
        share = f"{'at least ' * (len(set(holders)) > 1)}{min(holders):,} of {traces_in_words(self.spectrum.traces)}"
        text = f"Never ran {' or '.join(runs)}; {'each' if len(runs) > 1 else 'it'} is in {share}"
        return Finding("missing run", runs[0], text, set(), sum(weight for *_, weight in absent))

    def length(self, trace: int) -> Finding:
        calls = self.sequences.sizes[trace] - 2
        text = f"No run stands out; its length in calls is {calls:,}, and usual is {self.usual_calls:,.0f}"
        if self.spectrum.traces == 1:
            text = "Nothing stands out: the model knows only one trace"
        return Finding("length", "calls", text, set(), 1)


def traces_in_words(count: int) -> str:
    return f"{count:,} trace{'s' * (count != 1)}"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")

import polars as pl

from detectors.features.activity import memory
from detectors.features.activity.memory import Ledger


def used(stored, *keys):
    ledger = Ledger(stored, pl.Series(keys))
    ledger.column("uses")[:] += 1
    return ledger


def test_a_full_ledger_forgets_what_went_unused_longest_and_never_reuses_a_place(monkeypatch):
    monkeypatch.setattr(memory, "LEDGER_BYTES", 2000)
    stored, places = {}, []
    for step in range(50):
        ledger = used(stored, -1, *range(20 * step, 20 * step + 20))
        stored = ledger.to_tree()
        places += ledger.places.tolist()
        assert stored["keys"].height <= 100
    assert len(set(places)) == 1 + 50 * 20
    regular_recent_and_old = used(stored, -1, 999, 0)
    assert regular_recent_and_old.column("uses").tolist() == [51, 2, 1]
    assert regular_recent_and_old.places.tolist() == [0, 1000, 1001]

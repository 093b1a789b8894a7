import polars as pl
import pytest
from polars.testing import assert_frame_equal

from detectors import InputError, Model, scan
from detectors.readers import read
from detectors.tuning.label_files import write_labels
from tests.detectors.frames import hour, labels_of, office

LOG = office(burst=60).sort("time").select("time", user="entity", action="action")


def test_a_frame_gives_the_scores_of_its_file(tmp_path):
    LOG.write_csv(tmp_path / "log.csv")
    result = scan(LOG)
    assert_frame_equal(result.scores, scan(tmp_path / "log.csv").scores)
    assert result.cases(1)[0].entity == "user0"


def test_a_saved_model_scores_later_logs_as_its_baseline_would(tmp_path):
    early, late = (LOG.filter((pl.col("time") < hour(24 * 7)) == side) for side in (True, False))
    scan(early, window="2h").model.save(tmp_path / "model")
    saved = scan(late, baseline=Model.load(tmp_path / "model"))
    assert_frame_equal(saved.scores, scan(late, baseline=early, window="2h").scores)


def test_labels_from_the_dashboard_find_their_records_whatever_the_row(tmp_path):
    pl.DataFrame({"size": [index * 7 % 50 + 0.5 for index in range(50)], "kind": "a"}).write_csv(tmp_path / "log.csv")
    record = read(tmp_path / "log.csv").events["id"][20]
    write_labels(labels_of({"record": record, "row": 3, "verdict": "unsure"}), tmp_path / "labels.csv")
    items = scan(tmp_path / "log.csv", labels=tmp_path / "labels.csv").items
    assert items.filter(verdict="unsure")["row"].to_list() == [20]


def test_an_unknown_option_is_named():
    with pytest.raises(InputError, match="Unknown option 'detecter'"):
        scan(LOG, detecter="knn")

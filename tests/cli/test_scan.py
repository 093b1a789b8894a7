import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from geoanomaly_web.cli import main
from tests.detectors.frames import hour, office

GEOANOMALY = Path(sys.executable).with_name("geoanomaly")


@pytest.fixture(autouse=True)
def logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("attack.csv", office(burst=60))
    Path("rows.csv").write_text("a,b,c\n2,1,28\n1,0,12\n4,1,21\n1,2,9\n")


def write(name, events):
    events.sort("time").select("time", user="entity", action="action").write_csv(name)


def run(*words, status=0):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def scores_of(*words):
    run("scan", *words, "--scores", "scores.csv")
    return pl.read_csv("scores.csv")


def test_the_attack_is_the_first_case_and_has_a_reason():
    first = run("scan", "attack.csv").split("\n 1  ")[1].splitlines()
    assert first[0].startswith("user0  2025-03-12 14:00 to")
    assert "1 in " in first[0]
    assert "delete" in first[1]


def test_the_scores_file_has_a_line_an_item_and_is_the_same_on_every_run():
    scores = scores_of("attack.csv")
    assert scores.columns == ["entity", "start", "raw", "score", "priority", "flagged"]
    assert scores.sort("score").row(-1)[:2] == ("user0", "2025-03-12T14:00:00Z")
    assert scores.sort("raw")["score"].is_sorted()
    assert scores["flagged"].equals(scores["score"] >= 3)
    assert scores.equals(scores_of("attack.csv"))


def test_a_baseline_is_fitted_and_the_other_files_are_scored_with_rows_counted_across_them():
    Path("one.csv").write_text("a,b,c\n1,0,9\n")
    Path("two.csv").write_text("a,b,c\n0,14,0\n")
    words = ("one.csv", "two.csv", "--baseline", "rows.csv", "--detector", "gaussian", "--map", "none")
    scores = scores_of(*words)
    assert scores["row"].to_list() == [0, 1]
    densities = [1.4429475333521673e-3, 2.7222347095183995e-59]
    assert (-scores["raw"]).exp().to_list() == pytest.approx(densities, rel=1e-12, abs=0)
    assert "Too few items to calibrate" in (printed := run("scan", *words))
    assert "1 in " not in printed and "threshold" not in printed and "No cases" not in printed


def test_labels_change_priority_only():
    Path("labels.csv").write_text("entity,start,verdict\nUSER0,2025-03-12 14:00,expected\nnobody,,expected\n")
    plain, taught = scores_of("attack.csv"), scores_of("attack.csv", "--labels", "labels.csv")
    assert taught.drop("priority").equals(plain.drop("priority"))
    assert taught["priority"][plain["score"].arg_max()] < 3
    assert "No item of this log matches 1 of the 2 labels" in run("scan", "attack.csv", "--labels", "labels.csv")


def test_a_case_that_a_verdict_opens_is_counted_and_names_that_verdict():
    random = np.random.default_rng(0)
    pl.DataFrame(np.vstack([[[3, 3], [3, 3.01]], random.normal(size=(3000, 2))]), ["a", "b"]).write_csv("pair.csv")
    Path("labels.csv").write_text("row,verdict\n0,malicious\n")
    printed = run("scan", "pair.csv", "--labels", "labels.csv", "--detector", "knn", "--top", "100")
    opened = printed.split("The strangest below")[0]
    assert "Raised by the malicious verdict on row 0" in opened.split("  row 1  ")[1].split("\n\n")[0]
    assert f"\n{opened.count('  row ')} cases at the threshold" in opened


def test_a_hostile_name_stays_text_on_the_terminal_and_in_the_scores_and_can_be_labelled():
    name = "=1+1\x1b[2j"
    write("hostile.csv", office(burst=60).with_columns(pl.col("entity").replace("user0", name)))
    assert "\x1b" not in CliRunner().invoke(main, ["scan", "hostile.csv"]).output
    top = scores_of("hostile.csv").top_k(1, by="score")
    assert top["entity"].item() == f"'{name}"
    top.with_columns(verdict=pl.lit("malicious")).write_csv("labels.csv")
    assert "[malicious]" in run("scan", "hostile.csv", "--labels", "labels.csv")


def test_a_quiet_log_lists_its_strangest_items_below_the_threshold():
    write("quiet.csv", office(days=3))
    printed = run("scan", "quiet.csv", "--top", "3")
    assert "No cases at the threshold of 1 in 1,000\n\nThe strangest below the threshold\n\n 1  " in printed
    assert "\n 3  " in printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["absent.csv"], "absent.csv"),
        (["attack.csv", "--entity", "who"], "who"),
        (["attack.csv", "--window", "7h"], "must divide a day"),
        (["attack.csv", "--timezone", "Mars"], "Unknown time zone"),
        (["attack.csv", "--set", "k"], "NAME=VALUE"),
        (["attack.csv", "--detector", "knn", "--set", "k=0.5"], "k must be a whole number"),
        (["attack.csv", "--labels", "rows.csv"], "no verdict column"),
        (["attack.csv", "--scores", "attack.csv"], "would overwrite"),
        (["attack.csv", "--scores", "absent/scores.csv"], "folder that exists"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(words, cause):
    (line,) = run("scan", *words, status=1).splitlines()
    assert cause in line


@pytest.mark.parametrize("words", [["--detector", "forest"], ["--score", "out.csv"], ["--top", "-1"]])
def test_a_misspelt_option_gets_one_line_too(words):
    (line,) = run("scan", "attack.csv", *words, status=2).splitlines()
    assert words[0] in line


def test_the_parameters_are_listed_from_their_declarations():
    assert "--detector knn:\n  k " in run("scan", "--parameters")


def test_inspect_accounts_for_every_record():
    Path("log.csv").write_text(f"time,user,action\n{hour(0)},a,read\n{hour(1)},b,read\nsoon,a,read\n{hour(2)},-,read\n")
    receipt = json.loads(run("inspect", "log.csv", "--json"))
    counts = {"read": 4, "accepted": 2, "rejected": 1, "duplicates": 0, "skipped": 1, "entities": 2}
    assert receipt.items() >= (counts | {"format": "csv", "kind": "activity", "first": hour(0).isoformat()}).items()
    assert "rejected  line 4" in run("inspect", "log.csv")


def test_help_loads_neither_the_engine_nor_django():
    traced = subprocess.run([sys.executable, "-Ximporttime", GEOANOMALY, "scan", "--help"], capture_output=True)
    imported = {line.split()[-1] for line in traced.stderr.decode().splitlines()}
    assert "click" in imported
    assert not imported & {"django", "polars", "numpy"}


def test_progress_shows_on_a_terminal():
    screen, terminal = pty.openpty()
    subprocess.run([GEOANOMALY, "scan", "attack.csv"], stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    assert b"% Fitting" in os.read(screen, 10_000)

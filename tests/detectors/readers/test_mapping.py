import json

import pytest

from detectors.core.errors import InputError
from detectors.readers import Mapping, Receipt, guessing, limits, preview, read
from tests.detectors.logs import CLEAN, at, facts, json_lines, reading_of, saved, scored

WIDE = "id,date,pc,employee,src_ip,activity,result,lat,note\n" + "".join(
    f"{{A{n:04}-X}},2024-03-15 10:{n:02},PC-{n % 3},E{n % 4},10.0.0.{n},Logon,{'denied' if n % 2 else 'ok'},1.5,"
    f"some free words about row number {n}\n"
    for n in range(60)
)
TEXT = "[2024-03-15 10:00:00] alice did login\nstarting up\n[2024-03-15 11:00:00] bob did export\n"
PATTERN = r"\[(?P<time>[^\]]+)\] (?P<user>\w+) did (?P<action>\w+)"


def test_columns_get_their_roles_by_name_and_content(tmp_path):
    shown = preview(saved(tmp_path, WIDE))
    assert shown.columns == {
        **{"id": "ignore", "date": "time", "pc": "host", "employee": "entity", "src_ip": "address"},
        **{"activity": "action", "result": "outcome", "lat": "latitude", "note": "ignore"},
    }
    assert shown.rows["employee"][1] == "E1"
    assert shown.events.select("entity", "action", "failed", "f:host").row(1) == ("e1", "Logon", True, "PC-1")


@pytest.mark.parametrize(
    ("table", "kind", "entity", "action"),
    [
        ("a,b,c\n2,1,28\n1,0,12\n4,1,21\n1,2,9\n", "records", None, None),
        ("2,1,28\n1,0,12\n4,1,21\n", "records", None, None),
        ("value\n1.5\n2\n", "records", None, None),
        ("ts,cpu,memory\n2024-03-15 10:00,1,2\n", "records", None, None),
        ("ts,src_ip,dst_ip,dst_port\n2024-03-15 10:00,10.0.0.1,10.0.0.2,22\n", "records", "src_ip", None),
        ("host,cpu,memory,disk\npc,1,2,3\n", "records", "host", None),
        (
            "ts,uid,src_ip,dst_ip\n" + "".join(f"2024-03-15 10:00,C{n}x,10.0.0.1,10.0.0.2\n" for n in range(10)),
            "records",
            "src_ip",
            None,
        ),
        ("trace,call\n1,5\n1,6\n2,5\n", "traces", "trace", "call"),
        ("pid,time,syscall\n1,2024-03-15 10:00,open\n", "traces", "pid", "syscall"),
        ("when,ip,agent,op\n2024-03-15 10:00,10.0.0.1,curl/8.1,get\n", "activity", "ip", "op"),
        ("time,user,action\nMar 15 2024 10:00:00 AM,al,in\n", "activity", "user", "action"),
        ("when,ip,result\n2024-03-15 10:00,10.0.0.1,failure\n", "activity", "ip", None),
        (
            "EventTime,TargetUserName,SourceIp,EventText\n2024-03-15 10:00,al,::1,in\n",
            "activity",
            "TargetUserName",
            "EventText",
        ),
        ("2024-03-15 10:00,al,in\n2024-03-15 10:01,bo,in\n", "activity", "column 2", "column 3"),
    ],
)
def test_the_kind_is_recognised(tmp_path, table, kind, entity, action):
    mapping = reading_of(tmp_path, table).receipt.mapping
    assert (mapping.kind, mapping.entity, mapping.action) == (kind, entity, action)


def test_a_counter_is_no_feature_but_a_measure_with_distinct_values_is(tmp_path):
    table = "id,size\n" + "".join(f"{n},{n * 7}\n" for n in range(100))
    assert reading_of(tmp_path, table).receipt.mapping.roles == {"id": "ignore", "size": "bytes"}


def test_keys_that_are_data_do_not_all_become_fields(tmp_path):
    records = [{"time": "2024-03-15T10:00:00Z", "user": "al", "action": "in", f"k{n % 150}": n} for n in range(300)]
    events = reading_of(tmp_path, json_lines(*records)).events
    assert sum(name.startswith("f:") for name in events.columns) == guessing.SPARSE_FIELDS


def test_failure_is_read_from_the_actions_words_where_there_is_no_outcome(tmp_path):
    assert reading_of(tmp_path, CLEAN.replace("download", "login_failed")).events["failed"].to_list() == [
        False,
        True,
        None,
    ]


def test_an_event_without_an_actor_is_context(tmp_path):
    reading = reading_of(tmp_path, CLEAN.replace("bob", "-"))
    assert reading.events.select("entity", "weight").row(1) == (None, 0)
    assert (reading.receipt.accepted, reading.receipt.skipped, reading.receipt.entities) == (2, 1, 1)


def test_names_are_kept_apart_when_asked(tmp_path):
    assert reading_of(tmp_path, CLEAN.replace("bob", "ALICE"), merge_names=False).receipt.entities == 2


def test_corrections_override_what_was_recognised(tmp_path):
    reading = reading_of(tmp_path, WIDE, entity="PC", roles={"src_ip": "ignore", "lat": "category"})
    assert scored(reading, "entity", "f:employee", "f:lat")[0] == ("pc-0", "E0", "1.5")
    assert "f:address" not in reading.events.columns


def test_a_stored_receipts_mapping_reads_the_file_the_same_way(tmp_path):
    first = read(path := saved(tmp_path, WIDE))
    stored = Receipt.from_json(json.loads(json.dumps(first.receipt.to_json())))
    again = read(path, stored.mapping)
    assert (again.receipt, facts(again)) == (first.receipt, facts(first))


def test_a_change_of_columns_is_named(tmp_path):
    mapping = reading_of(tmp_path, CLEAN).receipt.mapping
    with pytest.raises(InputError, match="'user' is missing; 'who' is new"):
        read(saved(tmp_path, CLEAN.replace("user", "who")), mapping)
    assert read(saved(tmp_path, CLEAN.replace("bytes", "rows")), mapping).receipt.assumptions == [
        "The columns have changed: 'bytes' is missing; 'rows' is new."
    ]


def test_a_table_with_none_of_the_sources_columns_is_refused(tmp_path):
    mapping = reading_of(tmp_path, "a,b\n1,2\n").receipt.mapping
    with pytest.raises(InputError, match="'a', 'b' are missing; 'x', 'y' are new"):
        read(saved(tmp_path, "x,y\n1,2\n"), mapping)


def test_a_file_in_another_format_than_the_sources_is_refused(tmp_path):
    mapping = reading_of(tmp_path, CLEAN).receipt.mapping
    with pytest.raises(InputError, match="is Apache or nginx access log, but CSV or TSV table was expected"):
        read(saved(tmp_path, '::1 - - [15/Mar/2024:10:00:00 +0000] "GET / HTTP/1.1" 200 1\n'), mapping)


def test_a_preview_with_a_problem_still_shows_the_columns(tmp_path):
    shown = preview(saved(tmp_path, CLEAN), Mapping(entity="owner"))
    assert shown.problem == "There is no column 'owner' for the entity: choose from 'time', 'user', 'action', 'bytes'."
    assert shown.rows["user"].to_list() == ["alice", "bob", "alice"]


def test_unknown_text_shows_its_lines_and_asks_for_a_pattern(tmp_path):
    shown = preview(saved(tmp_path, TEXT))
    assert "give a pattern" in shown.problem
    assert shown.rows["line"][1] == "starting up"


def test_a_pattern_makes_a_log_of_any_text(tmp_path):
    reading = reading_of(tmp_path, TEXT, pattern=PATTERN)
    assert scored(reading, "time", "entity", "action")[1] == (at("2024-03-15 11:00"), "bob", "export")
    assert [reject.text for reject in reading.receipt.rejects] == ["starting up"]


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("(?P<a>", "unclosed group"),
        (r"(\w+)", "needs named groups"),
        ("(?P<a>x)(?=y)", "look-around"),
        ("(?P<a>(x{999}){999})", "size limit"),
        ("(?P<user>zzz)", "does not match"),
    ],
)
def test_a_pattern_that_cannot_work_says_why(tmp_path, pattern, cause):
    assert cause in preview(saved(tmp_path, TEXT), Mapping(pattern=pattern)).problem


def test_a_pattern_that_would_backtrack_for_ever_ends(tmp_path):
    log = "2024-03-15 aa\n2024-03-15 " + "a" * 5000 + "!\n"
    assert reading_of(tmp_path, log, pattern=r"(?P<time>\S+) (?P<user>(a+)+)$").receipt.rejected == 1


def test_a_pattern_that_outlasts_its_time_is_stopped_within_a_few_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.001)
    with pytest.raises(InputError, match="The pattern is too slow"):
        reading_of(tmp_path, ("ab" * 50 + "\n") * 100_000, pattern=r"(?P<user>(?:[ab]?){300})$")


def test_a_pattern_reads_a_long_log_in_steps_without_losing_a_line(tmp_path):
    reading = reading_of(tmp_path, TEXT * 2_000, pattern=PATTERN)
    assert reading.events["entity"].to_list() == ["alice", "bob"] * 2_000

import io
import json
import zipfile

import polars as pl
import pytest

from detectors.core.errors import InputError
from detectors.readers import read, read_table, read_times, repeated_head
from tests.detectors.logs import CLEAN, at, facts, json_lines, reading_of, saved, scored

ROWS = [line.split(",") for line in CLEAN.splitlines()]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def workbook(rows):
    """A cell that is no text is a count of days, shown as a date."""
    text, date = '<c t="inlineStr"><is><t>%s</t></is></c>', '<c s="0"><v>%s</v></c>'
    cells = "".join(
        "<row>" + "".join((text if isinstance(cell, str) else date) % cell for cell in row) + "</row>" for row in rows
    )
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="a" Type="{office}/%s" Target="%s"/></Relationships>'
    sheets = '<sheets><sheet name="a" sheetId="1" r:id="a"/></sheets>'
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr("_rels/.rels", link % ("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/workbook.xml", f'<workbook xmlns:r="{office}">{sheets}</workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", link % ("worksheet", "worksheets/a.xml"))
        book.writestr("xl/styles.xml", '<styleSheet><cellXfs><xf numFmtId="22"/></cellXfs></styleSheet>')
        book.writestr("xl/worksheets/a.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>")
    return content.getvalue()


def parquet():
    pl.read_csv(CLEAN.encode(), try_parse_dates=True).write_parquet(content := io.BytesIO())
    return content.getvalue()


SAVED_AS = {
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", " "),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("1200.5", "1.200,5").replace("40000", "40.000"),
    "thousands": CLEAN.replace("1200.5", '"1,200.5"').replace("40000", '"40,000"'),
    "padding": CLEAN.replace(",", " , "),
    "quotes": "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "Windows": b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(),
    "old Mac": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "a title and empty rows": "Export of logins,,,\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
    "a separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "a loud header": CLEAN.replace("time,user,action", "TIME,User Name,Event_Type"),
    "a repeated header": CLEAN.replace("2024-03-14", "time,user,action,bytes\n2024-03-14"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "date and time apart": CLEAN.replace("time,", "date,time,").replace("T", ",").replace("Z", ""),
    "names with domains": CLEAN.replace("alice,logout", "CORP\\ALICE,logout"),
    "JSON Lines": json_lines(*RECORDS),
    "nested JSON": json_lines(
        *(
            {
                "meta": {"time": each["time"]},
                "user": {"name": each["user"]},
                "action": each["action"],
                "net.bytes": float(each["bytes"]),
            }
            for each in RECORDS
        )
    ),
    "an indented array": json.dumps(RECORDS, indent=2),
    "joined Windows files": "\ufeff" + CLEAN.replace("2024-03-14", "\ufefftime,user,action,bytes\n2024-03-14"),
    "joined Windows JSON": "".join("\ufeff" + json_lines(each) for each in RECORDS),
    "JSON in a fence": f"```json\n{json.dumps(RECORDS, indent=2)}\n```\n",
    "JSON under a comment": f"// exported by Sam\n{json.dumps(RECORDS, indent=2)}",
    "JSON Lines with trailing commas": json_lines(*RECORDS).replace("}", ",}"),
    "a table in a fence": f"```csv\n{CLEAN}```\n",
    "two indented arrays": "\r\n".join(json.dumps(part, indent="\t") for part in (RECORDS[:1], RECORDS[1:])),
    "an array on one line": json.dumps(RECORDS),
    "an array with a line each": "[\n" + ",\n".join(map(json.dumps, RECORDS)) + "\n]",
    "an API page": json.dumps({"next": None, "total": 3, "result": {"trail": RECORDS}}, indent=1),
    "pages, one a line": json_lines({"records": RECORDS[:2]}, {"records": RECORDS[2:]}),
    "indented objects": "\n".join(json.dumps(each, indent=2) for each in RECORDS),
    "JSON by column": json.dumps({name: {at: each[name] for at, each in enumerate(RECORDS)} for name in ROWS[0]}),
    "JSON lists by column": json.dumps({name: [each[name] for each in RECORDS] for name in ROWS[0]}),
    "JSON by key": json.dumps(dict(zip("abc", RECORDS, strict=True))),
    "JSON rows": json.dumps({"columns": ROWS[0], "data": ROWS[1:]}),
    "a workbook": workbook([["Logins"], [], *ROWS]),
    "Parquet": parquet(),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_gives_the_same_events_however_it_was_saved(tmp_path, way):
    reading = reading_of(tmp_path, SAVED_AS[way])
    assert reading.receipt.rejected == 0
    assert scored(reading, "row", "time", "entity", "action", "f:bytes") == [
        (0, at("2024-03-13 09:00"), "alice", "login", 1200.5),
        (1, at("2024-03-14 10:30"), "bob", "download", 3),
        (2, at("2024-03-15 23:59:59"), "alice", "logout", 40000),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_accents_survive_each_encoding(tmp_path, encoding):
    assert reading_of(tmp_path, CLEAN.replace("bob", "zoë").encode(encoding)).events["entity"][1] == "zoë"


def test_a_workbooks_date_cell_and_time_cell_make_one_time(tmp_path):
    book = workbook([["Date", "Time", "user", "action"], [45366, 0.75, "al", "in"]])
    assert reading_of(tmp_path, book).receipt.first == at("2024-03-15 18:00")


def test_a_cell_may_hold_separators_quotes_and_line_breaks(tmp_path):
    reading = reading_of(tmp_path, CLEAN.replace("download", '"a, ""b""\n\nc"'))
    assert reading.events["action"].to_list() == ["login", 'a, "b"\n\nc', "logout"]


def test_a_row_of_placeholders_is_no_record_to_score(tmp_path):
    receipt = reading_of(tmp_path, "a,b\n-,-\n1,2\n3,4\n").receipt
    assert (receipt.accepted, receipt.skipped) == (2, 1)


def test_actions_that_differ_in_letter_case_take_the_commonest_spelling(tmp_path):
    log = CLEAN.replace("login", "VIEW").replace("download", "View").replace("logout", "View")
    assert set(reading_of(tmp_path, log).events["action"]) == {"View"}


def test_columns_may_be_named_like_patterns_or_like_our_own(tmp_path):
    reading = reading_of(tmp_path, "^a.*$,*,raw,problem\n1,2,3,4\n5,6,7,8\n")
    assert scored(reading, pl.selectors.starts_with("f:")) == [(1, 2, 3, 4), (5, 6, 7, 8)]


def test_a_list_in_json_stays_exact_json(tmp_path):
    tags = ['a\\", "b', "c\td"]
    reading = reading_of(tmp_path, json_lines(*(each | {"tags": tags} for each in RECORDS)))
    assert json.loads(reading.events["f:tags"][0]) == tags


def test_what_python_writes_for_a_missing_number_is_read_as_empty(tmp_path):
    records = [RECORDS[0] | {"bytes": float("nan")}, *RECORDS[1:]]
    for text in (json_lines(*records), json.dumps(records, indent=1)):
        assert reading_of(tmp_path, text).events["f:bytes"].to_list() == [None, 3, 40000]


def test_without_evidence_the_events_are_the_same_but_have_no_text(tmp_path):
    full, quick = read(path := saved(tmp_path, CLEAN)), read(path, evidence=False)
    assert quick.events.drop("id").rows() == facts(full)
    assert quick.events["id"].n_unique() == 3


def test_a_label_table_may_have_no_rows_or_one_column(tmp_path):
    assert read_table(saved(tmp_path, "row;verdict\n")).columns == ["row", "verdict"]
    assert read_table(saved(tmp_path, "entity\nt1\nt2\n")).rows() == [("t1",), ("t2",)]


def test_an_empty_label_file_is_called_empty(tmp_path):
    with pytest.raises(InputError, match="is empty"):
        read_table(saved(tmp_path, ""))


def test_a_label_table_with_a_broken_row_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 4: The row has 3 cells"):
        read_table(saved(tmp_path, "row,verdict\n1,malicious\n2,expected\n3,a,b\n"))


def test_times_outside_a_log_are_read_in_the_given_zone():
    assert read_times(pl.Series(["2024-07-01 12:00", "soon"]), "Europe/Berlin").to_list() == [
        at("2024-07-01 10:00"),
        None,
    ]


def test_a_growing_file_tells_what_its_later_pieces_need(tmp_path):
    assert repeated_head(saved(tmp_path, CLEAN)) == b"time,user,action,bytes\n"
    assert repeated_head(saved(tmp_path, json_lines(*RECORDS))) == b""
    assert repeated_head(saved(tmp_path, json.dumps(RECORDS, indent=1))) is None

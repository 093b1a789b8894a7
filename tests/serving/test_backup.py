import pytest

from tests.support.api import Api
from tests.support.server import Server
from tests.support.services import Postgres


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def new_server(request, tmp_path):
    if request.param == "SQLite":
        yield lambda name: Server(tmp_path / name)
    else:
        with Postgres() as postgres:
            yield lambda name: Server(tmp_path / name, {"DATABASE_URL": postgres.new_database()})


def contents(api, source):
    [judged] = api.cases(source, "judged")
    return judged, api("GET", f"/cases/{judged['id']}/lines"), api("GET", f"/sources/{source}/uploads")


def test_a_backup_of_a_running_server_restores_to_one_that_carries_on(new_server, log, tmp_path):
    backup, restored = tmp_path / "backup.tar", new_server("restored")
    with new_server("first") as first:
        api = Api(first)
        api.ended(api.upload(source := api.new_source("log"), log)["job_id"])
        api.judge(api.cases(source)[0], "malicious")
        before = contents(api, source)
        assert first.run("backup", backup).returncode == 0
        assert "never overwrites" in first.run("restore", backup).stderr
    assert backup.stat().st_mode & 0o077 == 0
    assert "not a geoanomaly backup" in restored.run("restore", log).stderr
    assert restored.run("restore", backup).returncode == 0
    with restored as api.server:
        assert contents(api, source) == before
        again = api.upload(source, log)
        assert api.ended(again["job_id"])["state"] == "done"
        assert api("GET", f"/uploads/{again['id']}")["receipt"]["accepted"] == 0
    assert (restored.data / "secret").read_text() == (first.data / "secret").read_text()


def test_serve_takes_a_snapshot_before_it_migrates(new_server):
    server = new_server("older")
    server.run("manage", "migrate", "accounts")
    with server:
        assert server.shell("result = Case.objects.count()") == 0
    assert [snapshot.stat().st_size > 0 for snapshot in (server.data / "snapshots").iterdir()] == [True]

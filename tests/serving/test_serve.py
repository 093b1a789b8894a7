import socket
from contextlib import suppress
from pathlib import Path

import pytest
import urllib3

from tests.support.server import Server, free_port, wait_for


def processes_in(folder):
    """Those that have it as their working directory."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended, or is not ours
            found += [process] * ((process / "cwd").readlink() == folder)
    return found


def test_serve_is_private_by_default_loads_the_demo_and_stops_cleanly(tmp_path):
    with Server(tmp_path, words=["--demo"]) as server:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.2", server.port))
        assert urllib3.request("GET", server.url, redirect=False).headers["Location"].startswith("/login/")
        assert "DEBUG" not in urllib3.request("GET", f"{server.url}/nowhere").data.decode()
        assert "GEOANOMALY_URL" in urllib3.request("GET", server.url, headers={"Host": "elsewhere"}).data.decode()
        assert [path.stat().st_mode & 0o077 for path in (server.data, server.data / "secret")] == [0, 0]
        assert "already serving" in server.run("serve", "--port", free_port()).stderr
        assert "Try --port" in server.run("serve", "--port", server.port, "--data", tmp_path / "other").stderr
        assert wait_for(lambda: server.shell("result = Case.objects.filter(status='open').count()"), pause=2) >= 3
        assert processes_in(tmp_path)
        assert server.stop() == 0
    wait_for(lambda: not processes_in(tmp_path), seconds=10)
    assert "Traceback" not in server.log.read_text()


def test_data_from_a_newer_release_is_left_alone(tmp_path):
    server = Server(tmp_path)
    server.run("manage", "migrate")
    server.shell(
        "from django.db.migrations.recorder import MigrationRecorder\n"
        "MigrationRecorder.Migration.objects.create(app='triage', name='9999_future')"
    )
    assert "newer geoanomaly" in server.run("serve", "--port", server.port).stderr


def test_a_worker_needs_the_shared_stack(tmp_path):
    assert "PostgreSQL and Redis" in Server(tmp_path).run("worker").stderr


def test_the_deployment_check_is_clean_behind_a_tls_proxy(tmp_path):
    server = Server(tmp_path, {"GEOANOMALY_URL": "https://logs.example.com"})
    ended = server.run("manage", "check", "--deploy", "--fail-level=WARNING")
    assert (ended.returncode, ended.stderr) == (0, "")


def test_the_migrations_match_the_models(tmp_path):
    ended = Server(tmp_path).run("manage", "makemigrations", "--check", "--dry-run")
    assert ended.returncode == 0, ended.stdout

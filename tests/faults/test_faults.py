"""Each fault strikes real processes. Afterwards the upload must come to just what an undisturbed one does."""

import errno
import os
import shutil
import signal
import socket
from pathlib import Path

import pytest

from tests.support.server import wait_for


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and " Z " not in stat.read_text()


@pytest.mark.parametrize("stage", ["Reading", "Calibrating", "Opening"])
def test_a_worker_that_is_killed_midway_loses_nothing(installation, stage):
    with installation.trap(stage) as caught:
        upload = installation.send_log(f"killed while {stage}")
        os.kill(caught(), signal.SIGKILL)
    assert installation.outcome(upload) == installation.expected
    assert installation.api("GET", f"/jobs/{upload['job_id']}")["attempts"] == 2


def test_killing_the_whole_server_loses_neither_an_upload_nor_a_verdict(installation):
    server, api = installation.server, installation.api
    judged = installation.send_log("judged")
    api.ended(judged["job_id"])
    with installation.trap("Calibrating") as caught:
        upload = installation.send_log("server killed")
        worker = caught()
        case = api.judge(api.cases(judged["source_id"])[0], "malicious")
        server.process.kill()
        server.process.wait()
        wait_for(lambda: not is_running(worker))
    server.start()
    assert installation.outcome(upload) == installation.expected
    assert [each["id"] for each in api.cases(judged["source_id"], "judged")] == [case["id"]]
    assert server.shell(f"result = Label.objects.filter(source={judged['source_id']}).count()") == 1


def test_a_broker_that_goes_away_and_comes_back_empty_loses_no_job(installation):
    if redis := installation.redis:
        redis.stop()
        upload = installation.send_log("broker lost")
        redis.start()
    else:
        with installation.trap("Reading") as caught:
            installation.send_log("holds the worker's place")
            worker = os.getpgid(caught())
            os.killpg(worker, signal.SIGSTOP)
            upload = installation.send_log("broker lost")
            messages = list((installation.server.data / "broker" / "waiting").glob("*.work.msg"))
            for message in messages:
                message.unlink()
            os.killpg(worker, signal.SIGCONT)
        assert messages
    assert installation.outcome(upload) == installation.expected


def test_a_task_that_is_delivered_twice_runs_once(installation):
    with installation.trap("Reading") as caught:
        upload = installation.send_log("delivered twice")
        caught()
        again = f"from geoanomaly_web.jobs.kinds import announce; announce(Job.objects.get(pk={upload['job_id']}))"
        installation.server.shell(again)
    installation.api.ended(upload["job_id"])
    installation.server.shell(again)
    assert installation.outcome(upload) == installation.expected
    assert installation.api("GET", f"/jobs/{upload['job_id']}")["attempts"] == 1


def test_a_task_that_always_kills_its_worker_fails_with_its_cause_and_can_be_retried(installation):
    api = installation.api
    with installation.trap("Calibrating") as caught:
        upload = installation.send_log("poison")
        for _ in range(3):
            os.kill(caught(), signal.SIGKILL)
        assert "worker died in each of 3 attempts" in api.ended(upload["job_id"])["error"]
    assert api("GET", f"/sources/{upload['source_id']}")["model"] is None
    api("POST", f"/jobs/{upload['job_id']}/retry")
    assert installation.outcome(upload) == installation.expected


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount a small disk")
@pytest.mark.parametrize("stage", ["Reading", "Calibrating"])
def test_a_full_disk_refuses_uploads_and_fails_the_job_with_its_cause(installation, stage):
    api, filler = installation.api, installation.server.data / "filler"
    wait_for(filler.with_name("ballast").exists)
    with installation.trap(stage) as caught:
        upload = installation.send_log(f"disk full while {stage}")
        caught()
        with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)):
            filler.write_bytes(bytes(shutil.disk_usage(filler.parent).total))
        refusal = api.request("POST", f"/sources/{upload['source_id']}/uploads", fields={"file": ("more.csv", b"a,b")})
    try:
        assert (refusal.status, "is full" in refusal.json()["detail"]) == (400, True)
        assert "is full" in api.ended(upload["job_id"])["error"]
        assert api("GET", f"/sources/{upload['source_id']}")["model"] is None
    finally:
        filler.unlink()
    api("POST", f"/jobs/{upload['job_id']}/retry")
    assert installation.outcome(upload) == installation.expected


def test_an_upload_that_is_cut_off_leaves_nothing_behind(installation):
    server, api = installation.server, installation.api
    source, content = api.new_source("cut off"), installation.log.read_bytes()
    head = (
        f"POST /api/v1/sources/{source}/uploads HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Authorization: {api.headers['Authorization']}\r\nContent-Length: {2 * len(content)}\r\n"
        "Content-Type: multipart/form-data; boundary=edge\r\n\r\n"
        '--edge\r\nContent-Disposition: form-data; name="file"; filename="log.csv"\r\n\r\n'
    )
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode() + content)
        wait_for(lambda: any((server.data / "incoming").iterdir()))
    wait_for(lambda: not any((server.data / "incoming").iterdir()))
    assert api("GET", f"/sources/{source}/uploads")["count"] == 0
    assert installation.outcome(api.upload(source, installation.log)) == installation.expected


@pytest.mark.parametrize("stage", ["Reading", "Calibrating"])
def test_a_cancelled_job_activates_nothing_and_can_be_retried(installation, stage):
    api = installation.api
    with installation.trap(stage) as caught:
        upload = installation.send_log(f"cancelled while {stage}")
        caught()
        assert api("POST", f"/jobs/{upload['job_id']}/cancel")["state"] == "cancelled"
    assert api("GET", f"/sources/{upload['source_id']}")["model"] is None
    api("POST", f"/jobs/{upload['job_id']}/retry")
    assert installation.outcome(upload) == installation.expected


def test_sources_are_worked_on_side_by_side_with_the_results_of_one_worker(installation):
    extra = installation.server.spawn("worker") if installation.redis else None
    at_once = 4 if extra else 2
    try:
        with installation.trap("Reading") as caught:
            uploads = [installation.send_log(f"side by side {number}") for number in range(at_once)]
            assert len({caught() for _ in uploads}) == at_once
        assert [installation.outcome(upload) for upload in uploads] == [installation.expected] * at_once
    finally:
        if extra:
            extra.terminate()
            extra.wait()

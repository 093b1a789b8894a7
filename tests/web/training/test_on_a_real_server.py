import polars as pl

from tests.support.api import Api
from tests.support.receivers import Webhook
from tests.support.server import Server, wait_for
from tests.support.sources import between, exports, office_log

LOG = office_log(days=14)
# Unlike the default, it forgets what was rare at the time: so a later fit of it can lose an incident.
TRY_THE_GAUSSIAN = """
from geoanomaly_web.training.tasks import fit_candidate
result = fit_candidate.enqueue(Source.objects.get(), "Trial", recipe={"detector": "gaussian"}).pk
"""
ADOPT_IT = """
from geoanomaly_web.training.adoption import adopt
result = adopt(TrainedModel.objects.get(number=2), None).pk
"""
# The scheduler finds that last night's run is owed, as it would after a night of downtime.
A_NIGHT_PASSES = """
from datetime import timedelta
from django.db import transaction
from geoanomaly_web.training.schedules import register
with transaction.atomic():
    register(schedule := Schedule.objects.get())
    schedule.task.last_run_at -= timedelta(days=1)
    schedule.task.save()
"""


def test_scheduled_retraining_adopts_a_good_candidate_and_refuses_one_that_would_miss_an_incident(tmp_path):
    with Webhook() as hook, Server(tmp_path, {"GEOANOMALY_WEBHOOK_NETWORKS": "127.0.0.1/32"}) as server:
        api = Api(server)
        source = api.new_source("office")
        server.shell(f"Destination.objects.create(workspace=Workspace.objects.get(), target={hook.url!r})")

        def send(*events):
            pl.concat(events).write_csv(tmp_path / "piece.csv")
            assert api.ended(api.upload(source, tmp_path / "piece.csv")["job_id"])["state"] == "done"

        def active():
            return api("GET", f"/sources/{source}")["model"]

        def told(event):
            return [message for message in hook.messages if message["event"] == event]

        send(between(LOG, 0, 7))
        api.ended(server.shell(TRY_THE_GAUSSIAN))
        api.ended(server.shell(ADOPT_IT))
        for day in (7, 8):
            send(between(LOG, day, day + 1))
        assert active() == 2
        server.shell(A_NIGHT_PASSES)
        wait_for(lambda: active() == 3)

        send(between(LOG, 9, 10), exports(LOG, 9, ["user0"]))
        api.judge(next(case for case in api.cases(source) if case["entity"] == "user0"), "malicious")
        assert "user0" in str(wait_for(lambda: told("cases")))

        # Exports become everyday work, so a new model finds nothing strange in the confirmed one.
        for day in range(10, 14):
            send(between(LOG, day, day + 1), exports(LOG, day))
        server.shell(A_NIGHT_PASSES)
        (refusal,) = wait_for(lambda: told("trouble"))
        assert "Refused model 4" in refusal["title"]
        assert "would miss 1 confirmed incident: user0" in str(refusal["lines"])
        assert active() == 3

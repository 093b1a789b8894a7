"""The engine is imported inside each job, so that a page can queue one without loading it."""

from geoanomaly_web.celery import every
from geoanomaly_web.jobs.kinds import job
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources import alerts, demo


def update(run: Run) -> None:
    from geoanomaly_web.sources.reading import update_source

    update_source(run)


read_uploads = job("read uploads")(update)
withdraw_upload = job("withdraw upload")(update)
notice_silence = every(300, "notice silent feeds")(alerts.notice_silence)


@job("generate demo")
def generate_demo(run: Run) -> None:
    demo.write_demo(run)
    update(run)

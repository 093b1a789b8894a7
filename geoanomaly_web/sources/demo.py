from django.db import transaction

from geoanomaly_web.accounts.models import User, Workspace
from geoanomaly_web.jobs.running import Run
from geoanomaly_web.sources.models import Source, Upload
from geoanomaly_web.sources.sorting import unused_name
from geoanomaly_web.sources.staging import staging
from geoanomaly_web.sources.uploads import keep

USERS, DAYS = 200, 30


@transaction.atomic
def load_demo(workspace: Workspace, user: User | None = None) -> Source:
    """The workspace's source of generated activity. The first call queues the job that fills it."""
    from geoanomaly_web.sources.tasks import generate_demo

    Workspace.objects.select_for_update().get(pk=workspace.pk)
    name = unused_name(workspace, "Demo organisation")
    source, is_new = workspace.sources.get_or_create(is_demo=True, defaults={"name": name})
    if is_new:
        generate_demo.enqueue(source, "Generating and scoring the demo", user)
    return source


def write_demo(run: Run) -> None:
    from detectors.demo import write_log

    if run.job.uploads.exists():
        return
    run.progress(f"Generating {DAYS} days of {USERS} users", 0)
    with staging() as folder:
        write_log(path := folder / "generated-activity.csv", USERS, DAYS)
        with run.committing():
            keep(run.source, path, run.job, run.job.user, Upload.Route.PAGE)

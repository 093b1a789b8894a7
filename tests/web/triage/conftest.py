import shutil
import uuid
from copy import copy

import pytest

from geoanomaly_web.sources.models import Source
from geoanomaly_web.triage.models import Findings
from tests.support.cases import three_incidents
from tests.support.sources import fitted_source

FITTED = {}


@pytest.fixture
def source(workspace, tmp_path_factory):
    """Its open cases are those of user1, user2 and user3. It is fitted once, and copied for later tests."""
    if not FITTED:
        source = fitted_source(workspace, three_incidents())
        rows = [source, *source.uploads.all(), source.active_model, *source.cases.all(), *Findings.objects.all()]
        FITTED.update(
            rows=list(map(copy, rows)),
            folder=shutil.copytree(source.folder, tmp_path_factory.mktemp("fitted") / "source"),
        )
        return source
    for row in map(copy, FITTED["rows"]):
        row._state.fields_cache = {}
        row.workspace_id, row.job_id = workspace.pk, None
        if isinstance(getattr(row, "revision", None), str):
            row.revision = uuid.uuid4().hex  # it is a cache key
        row.save(force_insert=True)
    source = Source.objects.get(pk=FITTED["rows"][0].pk)
    shutil.copytree(FITTED["folder"], source.folder)
    return source

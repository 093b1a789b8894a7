import pytest

from geoanomaly_web.triage.labels import label_item
from tests.support.plots import log_with_bursts
from tests.support.sources import fitted_source, items_of


@pytest.fixture
def source(workspace):
    return fitted_source(workspace, log_with_bursts(), {"detector": "gaussian"})


@pytest.fixture
def incident(source):
    """The strangest item, judged malicious."""
    return label_item(source, items_of(source).top_k(1, by="score").row(0, named=True), "malicious", None)

import pytest

from geoanomaly_web.accounts.models import Role, Workspace
from tests.support.members import member


@pytest.fixture(autouse=True)
def data_folder(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    return settings.DATA_DIR


@pytest.fixture
def workspace():
    return Workspace.objects.create(name="Ours")


@pytest.fixture
def viewer(workspace):
    return member(workspace, Role.VIEWER)


@pytest.fixture
def analyst(workspace):
    return member(workspace, Role.ANALYST)


@pytest.fixture
def administrator(workspace):
    return member(workspace, Role.ADMINISTRATOR)


@pytest.fixture
def outsider():
    """The administrator of another workspace."""
    return member(Workspace.objects.create(name="Theirs"), Role.ADMINISTRATOR)

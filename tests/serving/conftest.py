import pytest

from detectors.demo import generate


@pytest.fixture(scope="session")
def log(tmp_path_factory):
    generate(users=20, days=14, seed=1).write(path := tmp_path_factory.mktemp("log") / "activity.csv")
    return path

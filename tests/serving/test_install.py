import subprocess
import sys
from pathlib import Path

import pytest
import urllib3

from tests.support.api import Api
from tests.support.server import Server

CHECKOUT = Path(__file__).parents[2]


def uv(*words):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *words], check=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_scans_and_serves_away_from_the_checkout(origin, tmp_path, log):
    package = f"git+{CHECKOUT.as_uri()}"
    if origin == "wheel":
        uv("build", "--wheel", "--out-dir", tmp_path, CHECKOUT)
        [package] = tmp_path.glob("*.whl")
    uv("venv", "--python", sys.executable, tmp_path / "venv")
    uv("pip", "install", "--python", tmp_path / "venv", package)
    command = tmp_path / "venv/bin/geoanomaly"
    assert "1 in " in subprocess.check_output([command, "scan", log], cwd=tmp_path, text=True)
    with Server(tmp_path / "home", command=command) as server:
        for path in ("/login/", "/static/css/theme.css", "/static/plotly/plotly.min.js"):
            assert urllib3.request("GET", server.url + path).status == 200
        api = Api(server)
        assert api.ended(api.upload(source := api.new_source("log"), log)["job_id"])["state"] == "done"
        assert api.cases(source)

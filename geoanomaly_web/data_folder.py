"""The folder that holds everything an installation stores."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from detectors.core.files import written_aside


def data_folder() -> Path:
    folder = Path(os.environ.get("GEOANOMALY_DATA") or user_data_path("geoanomaly")).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret"
    if not path.exists():
        with FileLock(folder / "secret.lock"):
            if not path.exists():
                with written_aside(path) as aside:
                    aside.touch(mode=0o600)
                    aside.write_text(secrets.token_urlsafe(50))
    return path.read_text().strip()

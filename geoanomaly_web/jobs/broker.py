"""The embedded broker: kombu's folder of message files, made safe for a reader that comes during a write."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps

from detectors.core.files import written_aside


class Channel(filesystem.Channel):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        folder = Path(self.transport_options["folder"])
        self.data_folder_in = str(folder / "waiting")
        self.transport_options["control_folder"] = str(folder)
        Path(self.data_folder_in).mkdir(parents=True, exist_ok=True)

    def _put(self, queue: str, payload: Any, **options: Any) -> None:  # type: ignore[override]
        with written_aside(Path(self.data_folder_in, f"{time.time_ns()}_{uuid.uuid4()}.{queue}.msg")) as aside:
            aside.write_text(dumps(payload))


class Transport(filesystem.Transport):
    Channel = Channel

"""Files that people take away. Each is noted in the audit trail."""

import io
from collections.abc import Callable
from typing import IO

import polars as pl
from django.http import FileResponse

from detectors.core.sheets import write_table
from geoanomaly_web.accounts import audit
from geoanomaly_web.accounts.access import Request


def download(request: Request, name: str, content: bytes, what: str) -> FileResponse:
    audit.record(request.workspace, request.user, audit.Topic.EXPORT, f"Exported {what}")
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name)


def csv_download(
    request: Request,
    name: str,
    table: pl.DataFrame,
    what: str,
    write: Callable[[pl.DataFrame, IO[bytes]], None] = write_table,
) -> FileResponse:
    write(table, content := io.BytesIO())
    return download(request, f"{name}.csv", content.getvalue(), f"{what} ({table.height:,} rows)")

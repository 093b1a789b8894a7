"""Copy the database to a file and back, with its own tools, so that any release can migrate the copy."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from detectors.core.errors import InputError
from detectors.core.files import written_aside

SNAPSHOTS = "snapshots"
SNAPSHOTS_KEPT = 3


def migrate_after_snapshot() -> None:
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    if any(
        app in executor.loader.migrated_apps and (app, name) not in graph.nodes for app, name in applied if _ours(app)
    ):
        raise InputError(f"The data in {settings.DATA_DIR} was written by a newer geoanomaly: upgrade to open it.")
    if not executor.migration_plan(graph.leaf_nodes()):
        return
    if applied:
        folder = settings.DATA_DIR / SNAPSHOTS
        dump_database(folder / f"{timezone.now():%Y%m%d-%H%M%S}.{connection.vendor}")
        for old in sorted(folder.glob("[0-9]*"))[:-SNAPSHOTS_KEPT]:
            old.unlink()
    call_command("migrate", verbosity=0)


def dump_database(path: Path) -> None:
    with written_aside(path) as aside:
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            with closing(sqlite3.connect(aside)) as copy:
                connection.connection.backup(copy)
        else:
            _run_postgres_tool("pg_dump", "--format=custom", f"--file={aside}")


def load_database(path: Path) -> None:
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as copy:
            copy.backup(connection.connection)
    else:
        _run_postgres_tool("pg_restore", "--no-owner", "--no-privileges", "--single-transaction", str(path))


def _ours(app: str) -> bool:
    return (settings.PACKAGE / app).is_dir()


def _run_postgres_tool(tool: str, *words: str) -> None:
    if not shutil.which(tool):
        raise InputError(f"{tool} is not on PATH. Install PostgreSQL's client programs: backups and upgrades use them.")
    (_, *address, name), env = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    command = [tool, *address, f"--dbname={name}", *words]
    ended = subprocess.run(command, env=os.environ | (env or {}), capture_output=True, text=True, check=False)
    if ended.returncode:
        raise InputError(f"{tool} failed: {ended.stderr.strip()}")

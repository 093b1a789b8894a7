"""The commands that work on an installation's database and data folder."""

import os
from pathlib import Path

import click

data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="GEOANOMALY_DATA",
    help="The data folder. By default, geoanomaly in your user's data folder.",
)


@click.command()
@data_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
@click.option("--demo", is_flag=True, help="Load a generated organisation's log, with known incidents.")
def serve(data: Path | None, host: str, port: int, demo: bool) -> None:
    """Run the dashboard, its workers and the scheduler."""
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    os.environ.setdefault("GEOANOMALY_URL", f"http://{shown}:{port}")
    start_django(data)
    from geoanomaly_web.serving.server import serve

    serve(host, port, demo)


@click.command()
@data_option
@click.option("--concurrency", type=click.IntRange(1), default=2, show_default=True, help="Jobs to run at once.")
def worker(data: Path | None, concurrency: int) -> None:
    """Run one more worker, for PostgreSQL and Redis."""
    start_django(data)
    from geoanomaly_web.serving.server import work

    work(concurrency)


@click.command()
@data_option
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(data: Path | None, file: Path) -> None:
    """Write the whole installation to FILE. It may be running."""
    start_django(data)
    from geoanomaly_web.serving.backup import back_up

    back_up(file)
    click.echo(f"Wrote {file}. It holds your logs and secrets: keep it safe.")


@click.command()
@data_option
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(data: Path | None, file: Path) -> None:
    """Make a new installation from the backup FILE."""
    start_django(data)
    from geoanomaly_web.serving.backup import restore

    restore(file)
    click.echo("Restored. Start it with `geoanomaly serve`.")


@click.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
def manage(words: tuple[str, ...]) -> None:
    """Run one of Django's commands."""
    from django.core.management import execute_from_command_line

    execute_from_command_line(["geoanomaly manage", *words])


def start_django(data: Path | None) -> None:
    import django

    if data:
        os.environ["GEOANOMALY_DATA"] = str(data.resolve())
    django.setup()


COMMANDS = [serve, worker, backup, restore, manage]

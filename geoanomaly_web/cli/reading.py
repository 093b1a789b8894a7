"""What `scan` and `inspect` share: the options that correct how a log is read, and the progress line."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import click

from detectors.core.progress import Progress, silent
from detectors.core.text import printable
from detectors.core.words import Kind

Command = TypeVar("Command", bound=Callable[..., None])
CLEAR_LINE = "\r\x1b[K"


def as_pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    for pair in given:
        if "=" not in pair:
            raise click.ClickException(f"{option.opts[0]} takes {option.make_metavar(context)}, not {pair!r}.")
    return {name: value for name, _, value in (pair.rpartition("=") for pair in given)}


MAPPING_OPTIONS = [
    click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="What the items are."),
    click.option("--entity", metavar="FIELD", help="The field that says who acted."),
    click.option("--time", metavar="FIELD", help="The field that says when."),
    click.option("--action", metavar="FIELD", help="The field that says what was done."),
    click.option(
        "--role",
        "roles",
        metavar="FIELD=ROLE",
        multiple=True,
        callback=as_pairs,
        help="What another field is: category, number, ignore, address, host and so on. May be repeated.",
    ),
    click.option("--format", metavar="NAME", help="The log's format, such as csv."),
    click.option("--pattern", metavar="REGEX", help="Read each line by this expression; its named groups are fields."),
    click.option("--timezone", metavar="ZONE", default="UTC", help="The log's zone, such as Europe/Berlin. [UTC]"),
    click.option("--year", type=int, metavar="YEAR", help="The year of the first line, where times name none."),
    click.option("--day-first/--month-first", default=None, help="How to read a date such as 01/02/2025."),
    click.option("--merge-names/--keep-names", default=True, help=r"Take ALICE and CORP\alice for alice. [merge]"),
]


def mapping_options(command: Command) -> Command:
    """Each is passed under the name of its field in `Mapping`."""
    for option in reversed(MAPPING_OPTIONS):
        command = option(command)
    return command


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Show progress where standard error is a terminal, and the engine's notices wherever it goes."""
    clear = CLEAR_LINE if sys.stderr.isatty() else ""
    notices, engine = logging.StreamHandler(), logging.getLogger("detectors")
    notices.setFormatter(logging.Formatter(f"{clear}%(message)s"))
    engine.addHandler(notices)
    engine.setLevel(logging.INFO)
    try:
        yield _draw if clear else silent
    finally:
        engine.removeHandler(notices)
        click.echo(clear, nl=False, err=True)


def _draw(stage: str, done: float) -> None:
    click.echo(f"{CLEAR_LINE}{done:4.0%} {printable(stage)[:70]}", nl=False, err=True)

from pathlib import Path
from typing import Any

import click

from detectors.core.errors import InputError
from detectors.core.words import DETECTOR_NAMES, MAP_NAMES
from geoanomaly_web.cli.reading import as_pairs, mapping_options, progress_line

FILE = click.Path(path_type=Path, readable=False)


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=FILE)
@mapping_options
@click.option("--window", metavar="LENGTH", default="1h", help="How much of an entity's activity is one item. [1h]")
@click.option("--detector", type=click.Choice(DETECTOR_NAMES), default="auto", help="How items are judged. [auto]")
@click.option("--map", type=click.Choice(MAP_NAMES), default="auto", help="How items become points. [auto]")
@click.option(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    multiple=True,
    callback=as_pairs,
    help="A parameter of the detector or the map; --parameters lists them. May be repeated.",
)
@click.option("--baseline", type=FILE, metavar="FILE", multiple=True, help="Fit on this log and score the others.")
@click.option("--labels", type=FILE, metavar="FILE", help="Verdicts to learn from. They change priority only.")
@click.option("--scores", type=FILE, metavar="OUT.csv", help="Write every item's score to this file.")
@click.option("--top", type=click.IntRange(0), metavar="N", default=10, help="How many cases to print. [10]")
@click.option(
    "--parameters",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=lambda context, option, asked: _list_parameters(context) if asked else None,
    help="List what --set can set, and exit.",
)
def scan(
    files: tuple[Path, ...],
    baseline: tuple[Path, ...],
    labels: Path | None,
    scores: Path | None,
    top: int,
    **options: Any,
) -> None:
    """Score logs and print the top cases with their reasons.

    The format, the kind and the fields are recognised; the options correct them.
    """
    from detectors import scanning
    from geoanomaly_web.cli.report import scan_lines, show

    if scores:
        _check_writable(scores, inputs=[*files, *baseline, *filter(None, [labels])])
    with progress_line() as progress:
        result = scanning.scan(files, baseline=baseline or None, labels=labels, progress=progress, **options)
        if scores:
            progress("Writing scores", 1)
            result.write_scores(scores)
        cases = result.cases(top)
    show(scan_lines(result, cases))


def _check_writable(scores: Path, inputs: list[Path]) -> None:
    """Before the work, so that a slip of the hand costs neither the wait nor a log."""
    if scores.is_dir() or not scores.parent.is_dir():
        raise InputError(f"Cannot write the scores to {scores}: name a file in a folder that exists.")
    if scores.exists() and any(map(scores.samefile, inputs)):
        raise InputError(f"The scores would overwrite {scores}, which this scan reads: name another file.")


def _list_parameters(context: click.Context) -> None:
    from detectors.algorithms import detector_class
    from detectors.core.words import Kind
    from detectors.features import features_class

    owners = {f"--detector {name}": detector_class(name, Kind.RECORDS).parameters for name in DETECTOR_NAMES}
    owners |= {f"--kind {kind}": features_class(kind).parameters for kind in Kind}
    text = context.make_formatter()
    for owner, parameters in owners.items():
        if parameters:
            with text.section(owner):
                text.write_dl([(p.name, f"{p.help} [{p.default}]" if p.default else p.help) for p in parameters])
    click.echo(text.getvalue(), nl=False)
    context.exit()

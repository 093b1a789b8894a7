import json
from pathlib import Path
from typing import Any

import click

from geoanomaly_web.cli.reading import mapping_options, progress_line


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print the receipt as one JSON object.")
@mapping_options
def inspect(file: Path, as_json: bool, **options: Any) -> None:
    """Show how a log is read: its format, its fields, and what became of every line."""
    from detectors.readers import Mapping, read
    from geoanomaly_web.cli.report import receipt_lines, show

    with progress_line() as progress:
        receipt = read([file], Mapping(**options), progress, evidence=False).receipt
    show([json.dumps(receipt.to_json(), indent=2)] if as_json else receipt_lines(receipt))

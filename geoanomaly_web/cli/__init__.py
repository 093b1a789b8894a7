"""The `geoanomaly` command. Each subcommand imports what it needs only when it runs."""

from typing import Any

import click

from detectors.core.errors import InputError
from geoanomaly_web.cli import inspect, installation, scan


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except click.UsageError as error:
            # Without a context, click prints the message alone, on one line.
            raise click.UsageError(error.format_message()) from None
        except (InputError, OSError) as error:
            from detectors.core.text import printable

            raise click.ClickException(printable(str(error))) from None


@click.group(cls=Commands, commands=[scan.scan, inspect.inspect, *installation.COMMANDS])
@click.version_option(package_name="geoanomaly")
def main() -> None:
    """Find suspicious users in logs."""

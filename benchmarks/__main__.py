"""Print the benchmark table: python -m benchmarks [NAME...] [--quick]"""

import os
import pkgutil
from importlib import import_module
from pathlib import Path

import click

from benchmarks.harness import SEED

MARKS = {True: "yes", False: "**no**", None: ""}


@click.command()
@click.argument("names", nargs=-1)
@click.option("--quick", is_flag=True, help="Use small inputs; the targets do not apply to them.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Run the named benchmarks, or all of them."""
    print(f"Seed {SEED}, {os.cpu_count()} cores.")
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name[0] != "_"]
    for name in names or modules:
        if rows := getattr(import_module(f"benchmarks.{name}"), "rows", None):
            print(f"\n### {name}\n\n| work | geoanomaly | peer | target | met |\n| --- | --- | --- | --- | --- |")
            for row in rows(quick):
                print(f"| {row.work} | {row.ours} | {row.peer} | {row.target} | {MARKS[row.met]} |", flush=True)


if __name__ == "__main__":
    main()

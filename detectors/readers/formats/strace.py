"""strace, with or without -f, -ff, -t, -tt, -ttt, -r and -i."""

import polars as pl

from detectors.core.words import Kind
from detectors.readers.columns import first, joined
from detectors.readers.formats.base import Format
from detectors.readers.parsers.pattern import Pattern

FORMATS = [
    Format(
        "strace",
        "strace output",
        Kind.TRACES,
        noun="process",
        text=Pattern(
            patterns=(
                r"^(?:(?:\[pid +)?(?P<pid>[0-9]+)(?:<[^>]*>)?\]? +)? *"
                r"(?:(?P<time>[0-9]{9,}\.[0-9]+) |[0-9]+[:.][0-9:.]+ )?"
                r"(?:\(\+[ 0-9.]+\) )?(?:\[[ 0-9a-f?]+\] )*(?P<call>[a-z_][a-z0-9_]*)\(",
            ),
            # The second half of a call, signals, exits, stack frames, dumps and the table of -C.
            ignored=r"^[\[\]\w <>:.?]*?(?:<\.\.\. |--- |\+\+\+ |\[ Process PID=)"
            r"|^(?:strace: |Process \d+ |\) += | [>|*] |% time |-{6} |[ 0-9]{3}\.[0-9]{2} +[0-9.]+ [ 0-9]+\w+$)",
        ),
        time="time",
        entity=first("pid", pl.col("file")),
        action="call",
        failed=pl.col("raw").str.contains(r"= -1 E[A-Z]+"),
        # Without a pid or a time, unrelated processes write the same lines.
        identity=joined(pl.when(first("pid", "time").is_null()).then("file"), pl.col("raw")),
    )
]

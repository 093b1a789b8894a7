"""One generated organisation's events, written in the syntax of each parser."""

import struct
from collections.abc import Callable
from pathlib import Path

import polars as pl


def text(template: str, *columns: str | pl.Expr) -> Callable[[pl.DataFrame, Path], None]:
    """`template` has a % for each column."""
    pieces = template.split("%")
    parts = [
        part for piece, column in zip(pieces, [*columns, pl.lit("")], strict=True) for part in (pl.lit(piece), column)
    ]
    line = pl.concat_str(
        pl.col(part).cast(pl.String).fill_null("-") if isinstance(part, str) else part for part in parts
    )
    return lambda events, path: events.select(line).write_csv(path, include_header=False, quote_style="never")


def headed(header: str, write: Callable[[pl.DataFrame, Path], None]) -> Callable[[pl.DataFrame, Path], None]:
    def write_with_header(events: pl.DataFrame, path: Path) -> None:
        write(events, path)
        path.write_bytes(header.encode() + b"\n" + path.read_bytes())

    return write_with_header


def when(layout: str) -> pl.Expr:
    return pl.col("time").dt.strftime(layout)


def either(good: str, bad: str) -> pl.Expr:
    return pl.when(pl.col("outcome") == "success").then(pl.lit(good)).otherwise(pl.lit(bad))


def capture(events: pl.DataFrame, path: Path) -> None:
    """A UDP question and four packets of answer for each event."""
    with path.open("wb") as file:
        file.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 101))
        for number, second in enumerate(events["time"].dt.epoch("s")):
            ends = [(0x0A000000 + number % 500, 1024 + number % 60000), (0x08080808, 53)]
            for (source, port), (target, other_port) in [ends, *[ends[::-1]] * 4]:
                packet = struct.pack("!BxH4xBB2xIIHHH2x40x", 0x45, 68, 64, 17, source, target, port, other_port, 48)
                file.write(struct.pack("<IIII", second, 0, len(packet), len(packet)) + packet)


ISO, EPOCH, SERIAL = when("%Y-%m-%dT%H:%M:%SZ"), when("%s"), pl.int_range(pl.len()).cast(pl.String)
PORT, SIZE = (
    (pl.int_range(pl.len()) % 60000 + 1024).cast(pl.String),
    pl.col("bytes").fill_null(0).cast(pl.Int64).cast(pl.String),
)
AGENT = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/126.0.0.0 Safari/537.36"
)
SSH = (
    pl.when(pl.int_range(pl.len()) % 2 == 0)
    .then(pl.format("{} password for {} from {} port {} ssh2", either("Accepted", "Failed"), "user", "address", PORT))
    .otherwise(pl.format("pam_unix(sshd:session): session opened for user {} by (uid=0)", "user"))
)
OKTA = (
    '{"uuid":"%","published":"%","eventType":"user.%","actor":{"id":"00u1","type":"User","alternateId":"%"},'
    f'"client":{{"ipAddress":"%","userAgent":{{"rawUserAgent":"{AGENT}"}},"geographicalContext":{{"country":"%"}}}},'
    '"outcome":{"result":"%"},"target":[{"displayName":"%"}]}'
)

WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    "CSV": lambda events, path: events.with_columns(time=ISO).write_csv(path),
    "CSV of three columns": lambda events, path: events.select(ISO, "user", "action").write_csv(path),
    "JSON Lines": lambda events, path: events.with_columns(time=ISO).write_ndjson(path),
    "JSON array": lambda events, path: events.with_columns(time=ISO).write_json(path),
    "Parquet": lambda events, path: events.write_parquet(path),
    "auth log": text("% % sshd[%]: %", when("%b %e %H:%M:%S"), pl.col("host").fill_null("gate"), PORT, SSH),
    "access log": text(
        f'% - - [%] "GET /% HTTP/1.1" % % "-" "{AGENT}"',
        *("address", when("%d/%b/%Y:%H:%M:%S +0000"), "resource", either("200", "404"), SIZE),
    ),
    "IIS": headed(
        "#Fields: date time cs-method cs-uri-stem cs-username c-ip sc-status sc-bytes",
        text("% GET /% % % % %", when("%Y-%m-%d %H:%M:%S"), "host", "user", "address", either("200", "404"), SIZE),
    ),
    "CEF": text(
        "CEF:0|Acme|Gate|1|100|%|3|rt=%000 suser=% src=% dhost=% outcome=%",
        "action",
        EPOCH,
        "user",
        "address",
        "host",
        "outcome",
    ),
    "auditd": text(
        'type=SYSCALL msg=audit(%.000:%): arch=c000003e syscall=59 success=% pid=% auid=1000 exe="/bin/%"',
        *(EPOCH, SERIAL, either("yes", "no"), PORT, "user"),
    ),
    "Okta": text(OKTA, SERIAL, ISO, "action", "user", "address", "country", either("SUCCESS", "FAILURE"), "resource"),
    "Windows events as JSON": text(
        '{"@timestamp":"%","winlog":{"channel":"Security","event_id":%,"computer_name":"%",'
        '"event_data":{"TargetUserName":"%","IpAddress":"%","LogonType":"3"}}}',
        *(ISO, either("4624", "4625"), "host", "user", "address"),
    ),
    "Zeek": headed(
        "#fields\tts\tid.orig_h\tid.orig_p\tid.resp_h\tid.resp_p\tproto\tduration\torig_bytes\tconn_state",
        text("%.25\t%\t%\t10.0.0.1\t443\ttcp\t0.5\t%\t%", EPOCH, "address", PORT, SIZE, either("SF", "REJ")),
    ),
    "strace": text('% %.000001 openat(AT_FDCWD, "/%", O_RDONLY) = 3', PORT, EPOCH, "resource"),
    "pcap": lambda events, path: capture(events.head(len(events) // 4), path),
}

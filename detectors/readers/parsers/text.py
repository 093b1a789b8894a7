"""Bytes to numbered lines, in bounded pieces."""

import codecs
import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from detectors.readers import limits
from detectors.readers.columns import without_nul
from detectors.readers.containers import Member
from detectors.readers.parsers.base import as_records, fault

BLOCK_BYTES = 4 * limits.MB
BLANK = r"^(?:[\s\x1a]*|```\w*)$"  # with the fence that a paste from a ticket brings
TOO_LONG = f"The record is longer than {limits.RECORD_BYTES // limits.MB} MB, which is the limit"


def as_windows_text(error: Any) -> tuple[str, int]:
    """Logs mix encodings line by line, and what is not UTF-8 is nearly always Windows' Latin."""
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("as-windows", as_windows_text)


def encoding_of(head: bytes) -> str:
    return json.detect_encoding(head)  # by byte order mark, or by where the zero bytes fall


def decoder_for(head: bytes) -> codecs.IncrementalDecoder:
    encoding = encoding_of(head)
    return codecs.getincrementaldecoder(encoding)("as-windows" if encoding.startswith("utf-8") else "replace")


def blocks(member: Member, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The file as UTF-8."""
    decoder, narrow = decoder_for(member.head), encoding_of(member.head) == "utf-8"
    while data := member.read(size):
        yield data if narrow and data.isascii() and not decoder.getstate()[0] else decoder.decode(data).encode()
    yield decoder.decode(b"", final=True).encode()


def whole_lines(member: Member) -> Iterator[bytes]:
    """Blocks cut at line ends. Each begins with one too, so that polars cannot take it for a compressed file."""
    old_mac, rest = b"\n" not in member.head, b""
    for block in blocks(member):
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if old_mac else block
        if end := block.rfind(b"\n") + 1:
            yield b"".join((b"\n", rest, memoryview(block)[:end]))
            rest = block[end:]
        elif len(rest) <= limits.RECORD_BYTES:
            rest += block
    if rest:
        yield b"\n" + rest


def lines(member: Member, keep_blank: bool = False) -> Iterator[pl.DataFrame]:
    number = 1
    for text in whole_lines(member):
        records = as_records(pl.read_lines(text).to_series()[1:], number)
        number += len(records)
        # A crash leaves zeros between lines, and joining files leaves their byte order marks.
        if b"\0" in text or b"\xef" in text:
            records = records.with_columns(without_nul(pl.col("raw").str.strip_chars("\0\ufeff")))
        if (too_long := records["raw"].str.len_bytes() > limits.RECORD_BYTES).any():
            shortened = pl.when(too_long).then(pl.col("raw").str.head(1000)).otherwise("raw")
            records = records.with_columns(fault(too_long, TOO_LONG), raw=shortened)
        yield records if keep_blank else records.filter(pl.col("raw").str.contains(BLANK).not_())


def as_text(raw: pl.Series) -> bytes:
    """Records as one text again, for the polars readers."""
    return raw.str.join("\n").cast(pl.Binary).item()

"""Bytes to numbered lines, in bounded pieces."""

import codecs
import io
import json
from collections.abc import Iterator
from itertools import chain

import polars as pl

from detectors.readers import limits
from detectors.readers.containers import Member
from detectors.readers.parsers.base import as_records, fault

BLOCK_BYTES = 8 * limits.MB
TOO_LONG = f"The record is longer than {limits.RECORD_BYTES // limits.MB} MB, which is the limit"

# Logs mix encodings line by line, and what is not UTF-8 is nearly always Windows' Latin.
codecs.register_error(
    "as-windows",
    lambda error: (error.object[error.start : error.end].decode("cp1252", "replace"), error.end),  # type: ignore[attr-defined]
)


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


def lines(member: Member, keep_blank: bool = False) -> Iterator[pl.DataFrame]:
    old_mac = b"\n" not in member.head
    number, rest = 1, b""
    for block in chain(blocks(member), [None]):
        if block is None:
            text, rest = rest, b""
        else:
            text = rest + (block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if old_mac else block)
            end = text.rfind(b"\n") + 1
            text, rest = text[:end], text[end : end + limits.RECORD_BYTES + 1].decode(errors="ignore").encode()
        if not text:
            continue
        # The first newline keeps polars from taking the text for a compressed file.
        records = as_records(pl.read_lines(b"\n" + text).to_series()[1:], number)
        number += len(records)
        length = pl.col("raw").str.len_bytes()
        if records.select(length.max()).item() > limits.RECORD_BYTES - 4:
            too_long = length > limits.RECORD_BYTES - 4
            shortened = pl.when(too_long).then(pl.col("raw").str.head(1000)).otherwise("raw")
            records = records.with_columns(fault(too_long, TOO_LONG), raw=shortened)
        yield records if keep_blank else records.filter(pl.col("raw").str.contains(r"[^\s\x00\x1a]"))


def as_text(raw: pl.Series) -> bytes:
    """Records as one text again, for the polars readers."""
    raw.to_frame().write_csv(text := io.BytesIO(), include_header=False, quote_style="never")
    return text.getvalue()

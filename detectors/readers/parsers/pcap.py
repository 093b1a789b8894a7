"""Packet captures, pcap and pcapng, as one record for each connection."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedReader
from itertools import islice
from struct import error as StructError
from struct import unpack_from
from typing import IO

import orjson
import polars as pl

from detectors.core.errors import InputError
from detectors.readers import limits
from detectors.readers.containers import Member
from detectors.readers.parsers.base import as_records
from detectors.readers.parsers.flows import connections
from detectors.readers.parsers.json_lines import JsonLines
from detectors.readers.parsers.packets import packet_in

BATCH = 20_000
SECTION, INTERFACE, OLD_PACKET, PACKET = 0x0A0D0D0A, 1, 2, 6
TIME_RESOLUTION = 9

Frame = tuple[int, int, bytes]  # microseconds, link type, bytes


@dataclass(frozen=True)
class Pcap(JsonLines):
    format = "pcap"

    def records(self, member: Member) -> Iterator[pl.DataFrame]:
        faults: list[str] = []

        def frames() -> Iterator[Frame]:
            file = BufferedReader(member, limits.MB)
            try:
                yield from pcapng_frames(file) if member.head.startswith(b"\x0a") else pcap_frames(file)
            except (StructError, EOFError, IndexError):
                faults.append("The capture is cut short or damaged; nothing after this point could be read")

        packets = filter(None, (packet_in(*frame) for frame in frames()))
        texts, number = (orjson.dumps(each).decode() for each in connections(packets)), 1
        while batch := list(islice(texts, BATCH)):
            yield as_records(batch, number)
            number += len(batch)
        if faults:
            yield as_records([""], number, faults[0])
        elif number == 1:
            raise InputError(f"{member.name} holds no TCP, UDP or ICMP packets on a kind of link that can be read.")


def exactly(file: IO[bytes], size: int) -> bytes:
    if not 0 <= size <= limits.RECORD_BYTES or len(data := file.read(size)) < size:
        raise EOFError
    return data


def pcap_frames(file: IO[bytes]) -> Iterator[Frame]:
    header = exactly(file, 24)
    order = ">" if header[0] == 0xA1 else "<"
    magic, link = unpack_from(f"{order}I16xI", header)
    per_microsecond, layout = 1000 if magic == 0xA1B23C4D else 1, f"{order}IIII"
    while header := file.read(16):
        seconds, fraction, size, _ = unpack_from(layout, header)
        yield seconds * 10**6 + fraction // per_microsecond, link & 0xFFFF, exactly(file, size)


def pcapng_frames(file: IO[bytes]) -> Iterator[Frame]:
    order, interfaces = "<", list[tuple[int, int]]()
    while header := file.read(12):
        if unpack_from("<I", header)[0] == SECTION:
            order, interfaces = "<" if header[8] == 0x4D else ">", []
        kind, size = unpack_from(f"{order}II", header)
        body = header[8:] + exactly(file, size - 12)
        if kind == INTERFACE:
            interfaces.append((unpack_from(f"{order}H", body)[0], ticks_a_second(body[8:-4], order)))
        elif kind in (PACKET, OLD_PACKET):
            interface, high, low, size = unpack_from(order + ("IIII" if kind == PACKET else "H2xIII"), body)
            link, ticks = interfaces[interface]
            yield (high << 32 | low) * 10**6 // ticks, link, body[20 : 20 + size]


def ticks_a_second(options: bytes, order: str) -> int:
    at = 0
    while at + 4 < len(options):
        code, size = unpack_from(f"{order}HH", options, at)
        if code == TIME_RESOLUTION:
            return (2 if options[at + 4] & 0x80 else 10) ** (options[at + 4] & 0x7F)
        at += 4 + (size + 3) // 4 * 4
    return 10**6

"""The few header fields that connections are made from. A general dissector takes ten times as long."""

from struct import error as StructError
from struct import unpack_from
from typing import NamedTuple

TCP, UDP, ICMP, ICMP6 = 6, 17, 1, 58
# A link type → where it says which protocol follows (None: IP always does), and its header's length.
LINKS = {1: (12, 14), 113: (14, 16), 276: (0, 20), 0: (None, 4), 108: (None, 4), 9: (None, 4)}
LINKS |= {50: (None, 4), 104: (2, 4)}
LINKS |= dict.fromkeys((12, 14, 101, 228, 229), (None, 0))
VLANS, MPLS, PPPOE, IP = (0x8100, 0x88A8, 0x9100), 0x8847, 0x8864, (0x0800, 0x86DD)
IP6_OPTIONS, IP6_FRAGMENT = (0, 43, 60), 44
IP_IN_IP, GRE, GRE_OPTIONS = (4, 41), 47, 0xB000  # tunnels, whose inner packet is the one that counts
ICMP_REPLIES = {ICMP: {8: 0, 0: 8}, ICMP6: {128: 129, 129: 128, 133: 134, 134: 133, 135: 136, 136: 135}}

End = tuple[bytes, int]  # an address and a port


class Packet(NamedTuple):
    time: int
    protocol: int
    source: End
    destination: End
    size: int  # of the payload as sent, which the capture may have cut
    flags: int = 0
    sequence: int = 0
    start: bytes = b""  # of the payload


def packet_in(time: int, link: int, frame: bytes) -> Packet | None:
    """None for anything but the first fragment of TCP, UDP or ICMP."""
    try:
        at = ip_offset(link, frame)
        return None if at is None else ip_packet(time, frame, at)
    except (StructError, IndexError, RecursionError):
        return None


def ip_offset(link: int, frame: bytes) -> int | None:
    if link not in LINKS:
        return None
    type_at, at = LINKS[link]
    if type_at is None:
        return at
    (kind,) = unpack_from("!H", frame, type_at)
    while kind in VLANS:
        kind, at = unpack_from("!H", frame, at + 2)[0], at + 4
    if kind == MPLS:
        while not frame[at + 2] & 1:
            at += 4
        return at + 4
    return at + 8 if kind == PPPOE else at if kind in IP else None


def ip_packet(time: int, frame: bytes, at: int) -> Packet | None:
    if frame[at] >> 4 == 4:
        length, fragment, protocol, source, destination = unpack_from("!2xH2xHxB2x4s4s", frame, at)
        # A network card that segments by itself leaves the length 0.
        end, at, later_fragment = at + length if length else len(frame), at + (frame[at] & 15) * 4, fragment & 0x1FFF
    elif frame[at] >> 4 == 6:
        length, protocol, source, destination = unpack_from("!4xHBx16s16s", frame, at)
        end, at, later_fragment = at + 40 + length, at + 40, 0
        while protocol in IP6_OPTIONS:
            protocol, at = frame[at], at + (frame[at + 1] + 1) * 8
        if protocol == IP6_FRAGMENT:
            protocol, later_fragment, at = frame[at], unpack_from("!H", frame, at + 2)[0] >> 3, at + 8
    else:
        return None
    if later_fragment:
        return None
    if protocol in IP_IN_IP:
        return ip_packet(time, frame, at)
    if protocol == GRE:
        flags, kind = unpack_from("!HH", frame, at)
        return ip_packet(time, frame, at + 4 + 4 * (flags & GRE_OPTIONS).bit_count()) if kind in IP else None
    if protocol == TCP:
        port, other_port, sequence, words, flags = unpack_from("!HHI4xBB", frame, at)
        at += (words >> 4) * 4
        ends = (source, port), (destination, other_port)
        return Packet(time, TCP, *ends, max(0, end - at), flags, sequence, frame[at : min(end, at + 8)])
    if protocol == UDP:
        port, other_port, length = unpack_from("!HHH", frame, at)
        return Packet(time, UDP, (source, port), (destination, other_port), max(0, length - 8))
    if protocol in ICMP_REPLIES:
        # The type stands for the port, so that a request and its reply make one connection.
        kind, code = frame[at], frame[at + 1]
        return Packet(
            time, ICMP, (source, kind), (destination, ICMP_REPLIES[protocol].get(kind, code)), max(0, end - at - 8)
        )
    return None

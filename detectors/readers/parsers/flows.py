"""Assemble packets into connections, with the timeouts, names and states that Zeek uses."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Any

from detectors.readers.parsers.packets import ICMP, TCP, UDP, End, Packet

FIN, SYN, RST, ACK = 1, 2, 4, 16
SECOND = 10**6
IDLE = {TCP: 300 * SECOND, UDP: 60 * SECOND, ICMP: 60 * SECOND}
LINGER = 5 * SECOND  # of a TCP connection that is closed, or was never answered
MOST_OPEN = 300_000
NAMES = {TCP: "tcp", UDP: "udp", ICMP: "icmp"}
UDP_SERVICES = {53: "dns", 137: "dns", 5353: "dns", 5355: "dns", 67: "dhcp", 68: "dhcp", 123: "ntp", 161: "snmp"}
UDP_SERVICES |= {88: "krb", 443: "quic", 514: "syslog", 5060: "sip"}
TCP_SERVICES = {
    21: "ftp",
    25: "smtp",
    53: "dns",
    88: "krb",
    139: "smb",
    389: "ldap",
    445: "smb",
    587: "smtp",
    3389: "rdp",
}
OPENINGS = {
    (b"GET ", b"POST ", b"HEAD ", b"PUT ", b"DELETE ", b"OPTIONS ", b"CONNECT ", b"HTTP/1."): "http",
    (b"\x16\x03",): "ssl",
    (b"SSH-",): "ssh",
}


@dataclass(slots=True)
class Side:
    packets: int = 0
    size: int = 0
    flags: int = 0
    first_byte: int | None = None

    def add(self, packet: Packet) -> None:
        self.packets += 1
        self.flags |= packet.flags
        if packet.protocol != TCP:
            self.size += packet.size
        elif packet.flags & SYN:
            self.first_byte = packet.sequence + 1
        elif packet.size:
            # By sequence numbers, so that what is sent again counts once. They wrap at 2**32.
            self.first_byte = packet.sequence if self.first_byte is None else self.first_byte
            ahead = (packet.sequence + packet.size - self.first_byte - self.size) % 2**32
            self.size += ahead if ahead < 2**30 else 0


@dataclass(slots=True)
class Connection:
    protocol: int
    origin: End
    responder: End
    first: int
    last: int
    service: str | None = None
    sent: Side = field(default_factory=Side)
    received: Side = field(default_factory=Side)

    @classmethod
    def opened_by(cls, packet: Packet) -> "Connection":
        """The capture may have begun after the connection did, with a packet from the server."""
        port, other_port = packet.source[1], packet.destination[1]
        if packet.flags & SYN:
            reply = bool(packet.flags & ACK)
        else:
            reply = packet.protocol != ICMP and port < 1024 <= other_port
        origin, responder = (packet.destination, packet.source) if reply else (packet.source, packet.destination)
        return cls(packet.protocol, origin, responder, packet.time, packet.time)

    def add(self, packet: Packet) -> None:
        self.last = max(self.last, packet.time)
        (self.sent if packet.source == self.origin else self.received).add(packet)
        if packet.start and not self.service:
            by_content = (name for openings, name in OPENINGS.items() if packet.start.startswith(openings))
            self.service = next(by_content, TCP_SERVICES.get(self.responder[1], "-"))

    def is_over(self, packet: Packet) -> bool:
        idle, sent, received = packet.time - self.last, self.sent.flags, self.received.flags
        closed = (sent | received) & RST or sent & received & FIN
        opens_anew = packet.flags & (SYN | ACK) == SYN and (
            closed or self.sent.first_byte not in (None, packet.sequence + 1)
        )
        lingers = closed or (sent == SYN and not received)
        return bool(opens_anew) or idle > (LINGER if lingers else IDLE[self.protocol])

    @property
    def state(self) -> str:
        sent, received = self.sent.flags, self.received.flags
        if self.protocol != TCP:
            return "OTH" if self.protocol == ICMP else "SF" if self.received.packets else "S0"
        if received & RST:
            return "REJ" if sent & SYN and not received & SYN else "RSTR"
        if sent & RST:
            return "RSTO" if self.received.packets else "RSTOS0"
        if sent & received & FIN:
            return "SF"
        if not sent & SYN:
            return "OTH"
        if not received & SYN:
            return "SH" if sent & FIN else "S0"
        return "S2" if sent & FIN else "S3" if received & FIN else "S1"

    def described(self) -> dict[str, Any]:
        return {
            "ts": f"{self.first // SECOND}.{self.first % SECOND:06}",
            "id.orig_h": str(ip_address(self.origin[0])),
            "id.orig_p": self.origin[1],
            "id.resp_h": str(ip_address(self.responder[0])),
            "id.resp_p": self.responder[1],
            "proto": NAMES[self.protocol],
            "service": UDP_SERVICES.get(self.responder[1], "-") if self.protocol == UDP else self.service or "-",
            "duration": (self.last - self.first) / SECOND,
            "orig_bytes": self.sent.size,
            "resp_bytes": self.received.size,
            "conn_state": self.state,
            "orig_pkts": self.sent.packets,
            "resp_pkts": self.received.packets,
        }


def connections(packets: Iterable[Packet]) -> Iterator[dict[str, Any]]:
    active: OrderedDict[tuple[int, End, End], Connection] = OrderedDict()  # the longest idle first
    for packet in packets:
        _, protocol, source, destination = packet[:4]
        key = (protocol, source, destination) if source < destination else (protocol, destination, source)
        connection = active.pop(key, None)
        if connection is None or connection.is_over(packet):
            if connection:
                yield connection.described()
            connection = Connection.opened_by(packet)
            while active and (len(active) > MOST_OPEN or packet.time - next(iter(active.values())).last > IDLE[TCP]):
                yield active.popitem(last=False)[1].described()
        connection.add(packet)
        active[key] = connection
    yield from (connection.described() for connection in sorted(active.values(), key=lambda each: each.first))

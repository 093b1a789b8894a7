from dataclasses import dataclass

from detectors.readers.parsers.json_lines import JsonLines


@dataclass(frozen=True)
class Pcap(JsonLines):
    pass

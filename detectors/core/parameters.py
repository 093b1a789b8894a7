import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from detectors.core.errors import InputError


@dataclass(frozen=True)
class Parameter:
    """One setting of a detector or a map. Forms, `--set`, validation and help all come from this."""

    name: str
    type: type[int] | type[float]
    help: str
    default: float | None = None  # None: taken from the data
    above: float = 0
    at_most: float = math.inf

    def parse(self, given: Any) -> Any:
        try:
            value = float(given)
        except (TypeError, ValueError):
            value = math.nan
        if math.isfinite(value) and self.above < value <= self.at_most and self.type(value) == value:
            return self.type(value)
        noun = "a whole number" if self.type is int else "a number"
        ceiling = f" and at most {self.at_most:g}" if math.isfinite(self.at_most) else ""
        raise InputError(f"{self.name} must be {noun} above {self.above:g}{ceiling}, not {given!r}.")


def resolve(parameters: Iterable[Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every parameter's value: the given one, checked, or else its default."""
    known = {parameter.name: parameter for parameter in parameters}
    if unknown := sorted(given.keys() - known.keys()):
        choices = f"choose from {', '.join(known)}" if known else "this detector has none"
        raise InputError(f"Unknown parameter {unknown[0]!r}: {choices}.")
    return {name: p.default if given.get(name) is None else p.parse(given[name]) for name, p in known.items()}

"""Each module here that has a list FORMATS declares some. Adding a file adds its formats."""

import pkgutil
from importlib import import_module

from detectors.readers.formats.base import Format

FORMATS: dict[str, Format] = {
    format.name: format
    for module in pkgutil.iter_modules(__path__)
    for format in getattr(import_module(f"{__name__}.{module.name}"), "FORMATS", [])
}

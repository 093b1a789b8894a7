"""Tables of no particular vendor, whose columns are recognised by their names and values."""

from detectors.readers.formats.base import Format

FORMATS = [
    Format("csv", "CSV or TSV table"),
    Format("json", "JSON or JSON Lines"),
    Format("xlsx", "Excel workbook"),
    Format("parquet", "Parquet table"),
    Format("pattern", "Text, by a pattern"),
]

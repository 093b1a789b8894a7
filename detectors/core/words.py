"""The product's closed vocabularies. Free of heavy imports, so that `--help` stays instant."""

from enum import StrEnum


class Kind(StrEnum):
    ACTIVITY = "activity"
    RECORDS = "records"
    TRACES = "traces"


class Verdict(StrEnum):
    MALICIOUS = "malicious"
    EXPECTED = "expected"
    BAD_DATA = "bad data"
    UNSURE = "unsure"


DETECTOR_NAMES = ("auto", "gaussian", "multivariate", "cluster", "knn", "svm")
MAP_NAMES = ("auto", "standard", "none")
TRANSFORM_NAMES = ("none", "log", "sqrt")

from detectors.algorithms.multivariate import Multivariate


class AutoRecords(Multivariate):
    name = "auto"
    parameters = Multivariate.parameters

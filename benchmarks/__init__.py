import detectors  # noqa: F401  (before polars, whose allocator it sets up, as in the product)

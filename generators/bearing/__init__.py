"""A rolling bearing integrated in time, varied at random or fitted to recorded faults."""

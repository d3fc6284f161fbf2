"""The parts of a window set, under the keys that files use."""

FORMAT_VERSION = 1
PER_WINDOW = ("y", "value", "group", "recording", "start", "rpm", "synthetic", "method", "cluster", "parents")
PER_SET = ("channels", "units", "rate", "bearing", "geometry", "healthy", "kind")
TABLES = {"meta": "meta_", "changes": "change_"}  # Named columns, and the start of their keys in a file.
NO_PARENT = -1

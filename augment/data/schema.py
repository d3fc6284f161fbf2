"""The parts of a window set, under the keys that files use."""

FORMAT_VERSION = 2
PER_WINDOW = (
    "y",
    "value",
    "group",
    "recording",
    "start",
    "time",
    "rpm",
    "synthetic",
    "method",
    "cluster",
    "parents",
)
PER_SET = ("channels", "units", "rate", "bearing", "geometry", "healthy", "kind", "dated")
TABLES = {"meta": "meta_", "changes": "change_"}  # Named columns, and the start of their keys in a file.
NO_PARENT = -1
ROW = "row"  # In a file with parents, each window's first place, so that they survive a sorting of the rows.

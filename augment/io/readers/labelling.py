"""Labels that come from two places: a folder or a manifest, and a column of the log itself."""

from dataclasses import replace

import numpy as np

from augment.core.errors import InputError
from augment.data.labels import label_key
from augment.data.selection import HEALTHY_NAMES
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.io.readers.matching import Source
from augment.io.readers.options import Options

FLAGS = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}  # folders that name no class


def is_healthy(label: str, options: Options) -> bool:
    named = HEALTHY_NAMES if options.healthy_label is None else [label_key(str(options.healthy_label))]
    return label_key(label) in named


def settle_labels(sources: list[Source], options: Options) -> None:
    """The folder or manifest names the class. A column of flags says when it holds, and the rest is healthy."""
    if options.label_column is not None:
        return
    both = [
        s for s in sources if s.entries[0].label is not None and s.recording.stretches[0].label is not None
    ]
    listed = (entry.label for source in sources for entry in source.entries if entry.label)
    healthy = next(
        (label for label in listed if is_healthy(label, options)),
        str(options.healthy_label or HEALTHY_NAMES[0]),
    )
    timed = {source.recording.label_column for source in both if len(_marks(source)) > 1}
    for source in both:
        recording, label, marks = source.recording, str(source.entries[0].label), _marks(source)
        flags = (
            marks - {""} <= FLAGS.keys() and recording.label_column in timed and label.lower() not in SPLITS
        )
        if len(marks) > 1 and (not flags or (is_healthy(label, options) and any(map(FLAGS.get, marks)))):
            raise InputError(
                f"{source.entries[0].path}: is listed as '{label}', but {recording.label_column} gives it several "
                f"labels; pass --label-column {recording.label_column} to use those, or label events with start "
                "and end in a manifest"
            )
        meaning = (
            {"": ""} | {mark: label if raised else healthy for mark, raised in FLAGS.items()} if flags else {}
        )
        stretches = [replace(s, label=meaning.get(str(s.label).lower())) for s in recording.stretches]
        source.recording = replace(recording, stretches=stretches)
        if flags:
            recording.notes.append(
                f"has its listed label where {recording.label_column} is set, and is {healthy} elsewhere"
            )


def _marks(source: Source) -> set[str]:
    return {str(stretch.label).lower() for stretch in source.recording.stretches}


def label_channels(data: Windows) -> np.ndarray:
    """Mark the channels that hold one number for each class, and so would hand a classifier its answer."""
    assert data.y is not None
    _, first, classes = np.unique(data.y, return_index=True, return_inverse=True)
    codes = data.X[first, :, :1]
    repeats, moves = np.ptp(codes[..., 0], axis=0) > 0, False
    for batch in batches(data.X):
        if not repeats.any():
            break
        repeats &= (data.X[batch] == codes[classes[batch]]).all((0, 2))
        moves = moves or bool(np.ptp(data.X[batch], axis=-1).any())
    return repeats & moves

"""Labels and other cells, from text to the user's own values."""

import logging
import unicodedata

import numpy as np

from augment.core.errors import InputError
from augment.data.context import Label

log = logging.getLogger("augment")


def settled_labels(labels: np.ndarray) -> np.ndarray:
    """`Inner` and `inner` are one class, under the commoner spelling."""
    found, where, counts = np.unique(labels, return_inverse=True, return_counts=True)
    spellings: dict[str, str] = {}
    for label in found[np.argsort(-counts, stable=True)].tolist():
        if (chosen := spellings.setdefault(label_key(label), label)) != label:
            log.warning(f"Read the label '{label}' as '{chosen}': they differ only in letter case or spaces.")
    return typed(np.array([spellings[label_key(label)] for label in found.tolist()]))[where]


def label_key(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).casefold().split())


def typed(cells: np.ndarray) -> np.ndarray:
    """Whole numbers if every cell spells one in the plain way, so that `007` stays text."""
    plain = all(
        cell.removeprefix("-").isdecimal() and len(cell) < 19 and str(int(cell)) == cell
        for cell in np.unique(cells).tolist()
    )
    return cells.astype(np.int64) if plain else cells


def spelled_label(healthy: Label, y: np.ndarray) -> str:
    """The healthy label that the user gave, as the data spells it."""
    labels = np.unique(y).astype(str).tolist()
    found = [label for label in labels if label == str(healthy)]
    found += [label for label in labels if label_key(label) == label_key(str(healthy))]
    if not found:
        raise InputError(f"the healthy class '{healthy}' has no windows; the labels are {', '.join(labels)}")
    return found[0]

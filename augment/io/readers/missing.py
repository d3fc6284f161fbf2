"""Leave out the windows that have missing values, and say so."""

import logging
from pathlib import Path

import numpy as np

from augment.core.errors import InputError
from augment.io.readers.options import Options

log = logging.getLogger("augment")


def complete_windows(X: np.ndarray, path: Path, y: np.ndarray | None, options: Options) -> np.ndarray:
    """Mark the windows to keep. Candidates are all kept, as each needs its verdict."""
    kept = np.isfinite(X).all((1, 2)) | options.keeps_missing
    lost = np.empty(0) if y is None else np.setdiff1d(y, y[kept])
    if len(lost) or not kept.any():
        which = f" of class '{lost[0]}'" if len(lost) else ""
        raise InputError(f"every window{which} holds NaN or an infinite value; fill the gaps")
    note_missing(path, int((~kept).sum()), len(X))
    return kept


def note_missing(path: Path, count: int, total: int) -> None:
    if count:
        log.warning(f"{path}: left out {count:,} of {total:,} windows, which hold NaN or an infinite value.")

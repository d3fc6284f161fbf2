"""Say what gave no windows. Where that is a whole recording or class, refuse."""

import logging
from collections import Counter
from collections.abc import Sequence, Sized
from pathlib import Path

import numpy as np

from augment.core.errors import InputError
from augment.core.text import counted, listed
from augment.data.labels import label_key
from augment.io.readers.spans import Span

Placed = Sequence[tuple[Span, Sized]]  # each span, with the starts of its windows

log = logging.getLogger("augment")


def require_room(files: Sequence[Placed], window: int) -> None:
    for placed in filter(None, files):
        path = placed[0][0].entry.path
        short = [span for span, starts in placed if not len(starts) and not span.entry.is_event]
        if not any(len(s) for _, s in placed) and (longest := max(span.room for span, _ in placed)) < window:
            unbroken = " at most between pauses and changes of label or run" if placed[1:] and short else ""
            raise InputError(
                f"{path}: has {longest} samples{unbroken}, fewer than one window of {window}; lower --window"
            )
        if short:
            counts = Counter("unlabelled" if span.label is None else span.label for span in short)
            which = listed([f"{count} of {label}" for label, count in counts.items()])
            log.warning(f"{path}: left out {counted(len(short), 'stretch')} shorter than a window ({which}).")
    everything = [pair for placed in files for pair in placed]
    if len({span.label is None for span, _ in everything}) > 1:
        path = next(span.entry.path for span, _ in everything if span.label is None)
        raise InputError(f"{path}: has no labels, though other files do; add a label column, or move it away")
    require_every_class(everything, f"would cross a pause or a change of label; lower --window from {window}")


def require_every_class(placed: Placed, cause: str) -> None:
    kept = {label_key(span.label or "") for span, starts in placed if len(starts)}
    for span, _ in placed:
        if label_key(span.label or "") not in kept:
            raise InputError(
                f"{span.entry.path}: every window{f' of class {span.label}' if span.label else ''} {cause}"
            )


def report_missing(placed: Placed, planned: int, channels: list[np.ndarray], names: list[str] | None) -> None:
    """Of one file, after the windows with missing values were left out."""
    path, kept = placed[0][0].entry.path, sum(len(starts) for _, starts in placed)
    if planned and not kept:
        channel = int(np.argmin([np.isfinite(values).mean() for values in channels]))
        raise InputError(
            f"{path}: NaN or an infinite value at sample {np.isfinite(channels[channel]).argmin()} of channel "
            f"{names[channel] if names else channel}, and a missing value in every window; fill the gaps, lower "
            "--window, or choose other --channels"
        )
    if kept < planned:
        log.warning(
            f"{path}: left out {planned - kept:,} of {planned:,} windows, which hold NaN or an infinite value."
        )
    served = {id(span.entry) for span, starts in placed if len(starts)}
    for entry in {id(span.entry): span.entry for span, _ in placed}.values():
        if entry.is_event and id(entry) not in served:
            log.warning(
                f"{path}: dropped the event '{entry.label}' at {entry.start.value if entry.start else 0:.12g}, as each "
                "window of it would hold a pause or a missing value."
            )


def report_unused_values(path: Path, values: np.ndarray, taken: list[np.ndarray | None]) -> None:
    total, used = np.isfinite(values).sum(), sum(np.isfinite(own).sum() for own in taken if own is not None)
    if used < total / 2:
        log.warning(
            f"{path}: only {used:,} of {total:,} values lie at the end of a window; lower --hop or --window."
        )

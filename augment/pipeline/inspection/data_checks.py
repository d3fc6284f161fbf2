"""Signs of trouble in a window set, each as a sentence that says what to check."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from augment.core.text import counted, listed
from augment.data.selection import fingerprint, labels_of
from augment.data.stopped import find_stopped, movement
from augment.data.storage import batches
from augment.data.windows import Windows
from augment.io.readers.clocks import is_discrete
from augment.io.readers.missing import NOT_AVAILABLE, SUSPECT, find_codes, is_code
from augment.signal import spectra

CLIPPED_SHARE = 0.005  # of a class's samples, at the highest or lowest value
CLIPPED_SAMPLES = 10
SCALE_APART = 1.5
SAME_SHAPE = 1.5  # Classes are alike if their mean shapes are within this many standard errors.
FEWEST_TO_COMPARE = 3
MOST_PAIRS = 12


def check_data(data: Windows, y: np.ndarray, sample: Windows) -> list[str]:
    """`sample` is some windows of each class. Checks that are cheap see all of `data`."""
    real, moves, marks = ~data.is_synthetic, [], list[bytes]()
    for batch in batches(data.X):
        moves.append(movement(data.X[batch]))
        marks += map(fingerprint, data.X[batch])
    real_moves = np.concatenate(moves)[real]
    flat = real_moves == 0
    stopped = find_stopped(real_moves, y[real], data.speeds[real]) if real.any() else flat
    found = [
        *_dead(flat, y[real], sample),
        *_coded(data),
        *_clipped(sample),
        *_repeated(np.array(marks)[real][~flat.all(1)], y[real][~flat.all(1)]),
        *_copied_channels(sample),
        *islice(_scaled(sample), MOST_PAIRS),
    ]
    if stopped.any():
        found.append(f"Stopped machine: next to no movement in {_windows(y[real][stopped])}.")
    return found


def _classes(y: np.ndarray) -> str:
    return listed(np.unique(y).astype(str).tolist())


def _windows(y: np.ndarray) -> str:
    return f"{counted(len(y), 'window')} of {_classes(y)}"


def _dead(flat: np.ndarray, y: np.ndarray, sample: Windows) -> Iterator[str]:
    names = np.array(sample.channel_names)
    always = flat.all(0) & flat.any(0) & (np.ptp(sample.X, axis=(0, 2)) == 0)
    if always.any():
        yield f"Dead channels: {listed(names[always].tolist())} never change; leave them out with --channels."
    for channel in np.flatnonzero(flat.any(0) & ~always):
        # A slow, coarse sensor often rests for a window, so only a whole class of that is odd.
        rows = flat[:, channel] if sample.kind == "vibration" else ~np.isin(y, y[~flat[:, channel]])
        if rows.any() and not is_discrete(sample.X[:, channel].ravel()):
            yield f"Dead channel: {names[channel]} is flat in {_windows(y[rows])}; check the sensor."


def _coded(data: Windows) -> Iterator[str]:
    """Only a channel whose lowest or highest value is a code needs a closer look."""
    codes, names, found = NOT_AVAILABLE + SUSPECT, data.channel_names, dict[str, None]()
    for batch in batches(data.X):
        X = data.X[batch]
        ends = np.stack([X.min((0, 2)), X.max((0, 2))], 1)
        for channel in np.flatnonzero(is_code(ends, codes).any(1)):
            values = X[:, channel].ravel()
            found |= {
                f"{code:.7g} in {names[channel]}": None
                for code in np.unique(values[find_codes(values, codes)])
            }
    if found:
        yield f"Codes among readings: {listed(list(found))} may mean not available; if so, blank those values."


def _clipped(sample: Windows) -> Iterator[str]:
    y = labels_of(sample)
    for channel, name in enumerate(sample.channel_names):
        shares: dict[object, float] = {}
        for label in np.unique(y).tolist():
            values = sample.X[y == label, channel].ravel()
            _, counts = np.unique(values, return_counts=True)
            if len(counts) > 4 and not is_discrete(values):
                # A coarse sensor repeats all its values, but a rail stands out from its neighbours.
                ends = ((counts[0], counts[1:3].max()), (counts[-1], counts[-3:-1].max()))
                railed = sum(own for own, near in ends if own >= max(CLIPPED_SAMPLES, 3 * near))
                shares |= {label: railed / len(values)} if railed >= CLIPPED_SHARE * len(values) else {}
        if shares:
            which = listed([f"{share:.1%} of {label}" for label, share in shares.items()])
            yield f"Clipping: channel {name} sits at its highest or lowest value in {which}; check its range."


def _repeated(marks: np.ndarray, y: np.ndarray) -> Iterator[str]:
    _, first, same = np.unique(marks, return_index=True, return_inverse=True)
    repeats = first[same] != np.arange(len(marks))
    if repeats.any():
        yield f"Duplicates: others are repeated by {_windows(y[repeats])}; is a file given twice?"
    if (crossed := y != y[first[same]]).any():
        both = np.concatenate([y[crossed], y[first[same]][crossed]])
        yield f"Duplicates across classes: {_classes(both)} share {counted(crossed.sum(), 'window')}; check the labels."


def _copied_channels(sample: Windows) -> Iterator[str]:
    first: dict[bytes, str] = {}
    for name, X in zip(sample.channel_names, sample.X.swapaxes(0, 1), strict=True):
        if np.ptp(X) and (twin := first.setdefault(fingerprint(X), name)) != name:
            yield f"Duplicate channels: {name} is the same as {twin}; leave one out with --channels."


def _scaled(sample: Windows) -> Iterator[str]:
    y, moves = labels_of(sample), movement(sample.X)
    X = (sample.X / spectra.nonzero(moves)[..., None]).astype(float)
    level = [] if sample.kind == "vibration" else [X.mean(-1, keepdims=True)]
    shapes = np.concatenate([spectra.pooled(spectra.log_spectrum(X), 16), *level], -1).reshape(len(X), -1)
    moving = moves.any(1)
    rows = {label: moving & (y == label) for label in np.unique(y).tolist()}
    rows = {label: own for label, own in rows.items() if own.sum() >= FEWEST_TO_COMPARE}
    labels, sizes = list(rows), np.array([np.median(moves[own], 0) for own in rows.values()])
    means = np.array([shapes[own].mean(0) for own in rows.values()])
    errors = np.array([shapes[own].var(0, ddof=1) / own.sum() for own in rows.values()])
    for a, one in enumerate(labels[:-1]):
        later = slice(a + 1, None)
        apart = np.sqrt(np.mean(np.square(means[a] - means[later]) / (errors[a] + errors[later] + 1e-6), 1))
        gains = np.ma.masked_array(sizes[later] / spectra.nonzero(sizes[a]), sizes[later] * sizes[a] == 0)
        ratios = np.ma.median(gains, 1).filled(1)
        for b in np.flatnonzero((np.maximum(ratios, 1 / ratios) >= SCALE_APART) & (apart < SAME_SHAPE)):
            other, ratio = labels[later][b], ratios[b]
            yield (
                f"Scale only: {other} looks like {one} times {ratio:.3g}; check that both have the same gain and units."
            )

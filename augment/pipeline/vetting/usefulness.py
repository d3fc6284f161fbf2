"""Hold out real windows, and keep the candidates that came from them out of training."""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from augment.data.schema import NO_PARENT
from augment.data.selection import labels_of
from augment.data.splitting import overlapping
from augment.data.windows import Windows
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.quality.gate import Gate
from augment.quality.gate.changes import Declared
from augment.quality.gate.copies import Originals
from augment.quality.report.sections import Side
from augment.quality.report.usefulness import Examples, Fold, Usefulness, usefulness
from augment.signal.indicators import condition_indicators

FOLDS, MIN_PER_CLASS, MOST_PER_CLASS = 3, 5, 128
MOST_VALUES = 2**22


def measure_usefulness(
    known: Windows, gate: Gate, candidates: Side, y: np.ndarray, declared: Declared, accepted: np.ndarray
) -> Usefulness | None:
    """None without two classes of `MIN_PER_CLASS` real windows, or without finite candidates for them."""
    real_y = labels_of(known)
    labels = [label for label in np.unique(real_y) if (real_y == label).sum() >= MIN_PER_CLASS]
    if len(labels) < 2:
        return None
    most = int(np.clip(MOST_VALUES // (len(labels) * known.X[0].size), MIN_PER_CLASS, MOST_PER_CLASS))
    kept = np.concatenate([np.flatnonzero(real_y == label)[:most] for label in labels])
    rng = np.random.default_rng(0)
    rows = np.sort(np.concatenate([rng.permutation(np.flatnonzero(y == label))[:most] for label in labels]))
    rows = rows[np.isfinite(candidates.X[rows]).all((1, 2))]
    real = known[kept]
    folds, held_out = _folds(real)
    if not len(rows) or any(len(np.unique(labels_of(real)[train])) < len(labels) for train, _ in folds):
        return None
    seen, new = gate.units.see(real.X, real.speeds), gate.units.see(*candidates.take(rows))
    examples = [
        Examples(condition_indicators(own.X, own.kind).reshape(len(own), -1), own_y)
        for own, own_y in ((seen, labels_of(real)), (new, y[rows]))
    ]
    places = np.full(len(known) + 1, NO_PARENT)
    places[kept] = np.arange(len(kept))
    sources = places[np.c_[declared.parents[rows, :2], declared.donors[rows]]]
    # Another tool's candidates name no parent. The real windows that they are most like stand in.
    for label in labels:
        own, orphans = np.flatnonzero(real.y == label), (y[rows] == label) & (sources[:, 0] == NO_PARENT)
        if orphans.any():
            part = new.take(np.flatnonzero(orphans))
            sources[orphans, 0] = own[squared_distances(part.features, seen.features[own]).argmin(1)]
            sources[orphans, -1] = own[Originals(seen.X[own]).most_correlated(part.X)]
    sources = np.where(sources == NO_PARENT, sources[:, :1], sources)
    return usefulness(examples[0], examples[1], sources, accepted[rows], folds, held_out)


def _folds(real: Windows) -> tuple[list[Fold], str]:
    """By group if every class has two, and otherwise by stretches of each class's windows."""
    y, groups = labels_of(real), real.recording if real.group is None else real.group
    classes, fold = [np.flatnonzero(y == label) for label in np.unique(y)], np.zeros(len(real), int)
    fewest = 1 if groups is None else min(len(np.unique(groups[rows])) for rows in classes)
    if fewest > 1:
        for number, (_, test) in enumerate(StratifiedGroupKFold(min(FOLDS, fewest)).split(y, y, groups)):
            fold[test] = number
    else:
        for rows in classes:
            in_order = rows if real.start is None else rows[real.start[rows].argsort()]
            fold[in_order] = np.arange(len(rows)) * FOLDS // len(rows)
    tests = [fold == number for number in np.unique(fold)]
    held_out = "real groups" if fewest > 1 else "real windows (some class has only one group)"
    return [(~test & ~overlapping(real, test), test) for test in tests], held_out

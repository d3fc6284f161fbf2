"""The .ts files of the time series archives, for classification or regression."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from augment.core.errors import InputError
from augment.core.files import import_extra
from augment.data.storage import require_memory
from augment.io.readers.logs import Log, Signal
from augment.io.readers.options import Options


def read(path: Path, options: Options) -> Log:
    require_memory(12 * path.stat().st_size)
    encoding = options.encoding or "utf-8-sig"
    found = import_extra("sktime.datasets", "ts").load_from_tsfile_to_dataframe(str(path), encoding=encoding)
    frame, answers = found if isinstance(found, tuple) else (found, None)
    lengths = frame.map(len).to_numpy()
    if (lengths != lengths[:, :1]).any():
        raise InputError("has a case whose channels differ in length; cut them to one")
    lengths = lengths[:, 0]
    signals = [Signal(None, np.concatenate([case.to_numpy() for case in frame[name]])) for name in frame]
    uneven = f"its cases have {lengths.min()} to {lengths.max()} samples, and their ends may go unused"
    runs = np.arange(len(frame)).repeat(lengths)
    log = Log(signals, runs=runs, window=int(lengths.min()), notes=[uneven] if np.ptp(lengths) else [])
    if answers is None:
        return log
    with path.open(encoding=encoding) as file:  # sktime puts labels in lower case.
        classes = next(
            (line.split()[2:] for line in file if line.lower().split()[:2] == ["@classlabel", "true"]), None
        )
    if classes is None:
        return replace(log, values=answers.astype(float).repeat(lengths))
    spelling = {label.lower(): label for label in classes}
    if unknown := [label for label in answers if label not in spelling]:
        raise InputError(f"has a case labelled '{unknown[0][:20]}', which @classLabel does not list; mend it")
    return replace(
        log, labels=np.repeat([spelling[label] for label in answers], lengths), label_column="@classLabel"
    )

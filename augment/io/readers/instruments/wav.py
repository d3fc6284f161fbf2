"""WAV files. Full scale is 1, whatever the bit depth."""

import warnings
from pathlib import Path

import numpy as np

from augment.core.errors import InputError
from augment.data.storage import require_memory
from augment.data.units import FULL_SCALE
from augment.io.readers.instruments.common import (
    CUT_OFF,
)
from augment.io.readers.logs import Log, Signal, columns_of
from augment.io.readers.options import Options


def read(path: Path, options: Options) -> Log:
    from scipy.io import wavfile

    require_memory(6 * path.stat().st_size)
    with warnings.catch_warnings(record=True, action="always") as caught:
        rate, samples = wavfile.read(path)
    if any("EOF" in str(warning.message) for warning in caught or []):
        raise InputError(CUT_OFF)
    unit = ""
    if (
        samples.dtype.kind != "f"
    ):  # scipy puts a sample in the top bits of its type. Only 8 bits are unsigned.
        full_scale, unit = 2 ** (8 * samples.itemsize - 1), FULL_SCALE
        samples = samples.astype(np.result_type(samples.dtype, np.float32)) / full_scale - (
            samples.dtype.kind == "u"
        )
    return Log([Signal(None, values, unit, float(rate)) for values in columns_of(samples, "samples")])

"""The per-cluster WGAN-GP beside the textbook waveform one, on ten windows of one cwru fault.

    python benchmarks/textbook_gan.py DATA_FOLDER

Both make 200 windows without the gate. They are then vetted against other windows of the same recording,
which neither has seen. It takes a few minutes.
"""

import numpy as np
from rigs import load
from timing import heading, row

import augment
from augment.signal import spectra

data = load("cwru")
recording = data[(data.y == "inner07") & (data.meta["condition"] == "0hp")]
known, unseen = recording[:10], recording[10:20]


def mismatch(view, made):
    """Between the mean views of these windows and of the rest of the recording."""
    return float(np.sqrt(np.square(view(made.X).mean(0) - view(recording.X[20:]).mean(0)).mean()))


def report(name, made):
    accepted = augment.quality_report(unseen, made).accepted.mean()
    spectrum = mismatch(lambda X: 10 / np.log(10) * spectra.log_spectrum(X), made)
    row(
        name,
        f"{accepted:.0%}",
        spectrum,
        mismatch(lambda X: spectra.envelope_bands(spectra.envelope_spectrum(X)), made),
    )


heading("Windows", "Accepted", "Spectrum error, dB", "Envelope spectrum error")
report("The ten real ones", known)
for method in ("surrogate", "wgan-gp", "waveform-wgan-gp"):
    more = augment.generate(known, method=method, per_class=210, gate=False)
    report(f"`{method}`", more[more.synthetic])

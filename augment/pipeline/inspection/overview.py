"""The picture that `augment inspect` draws: a row for each class."""

import io

import numpy as np

from augment.data.selection import labels_of
from augment.data.windows import Windows
from augment.quality.report.figures import drawing
from augment.quality.report.panels import PLOT_POINTS, REAL, TRAJECTORIES, trace
from augment.signal import spectra

MOST_CLASSES, MOST_CHANNELS = 24, 4
ROW_INCHES = 1.5


def overview(sample: Windows) -> bytes:
    """A PNG. Each column has one scale, so that classes can be compared by eye."""
    y, vibration = labels_of(sample), sample.kind == "vibration"
    labels = np.unique(y).tolist()
    channels = _most_telling(sample)[: MOST_CHANNELS // 2 if vibration else MOST_CHANNELS]
    columns = [
        (channel, spectrum) for channel in np.sort(channels) for spectrum in (False, True)[: 1 + vibration]
    ]
    png, rows, names = io.BytesIO(), min(len(labels), MOST_CLASSES), sample.quantities
    with drawing(png, height := ROW_INCHES * rows + 0.8) as figure:
        margins = {"left": 0.06, "right": 0.99, "top": 1 - 0.6 / height, "bottom": 0.45 / height}
        spacing = {"hspace": 0.3, "wspace": 0.07 * len(columns)}
        grid = figure.subplots(
            rows, len(columns), squeeze=False, sharex="col", sharey="col", gridspec_kw=margins | spacing
        )
        for row, label in zip(grid, labels, strict=False):
            for axes, (channel, spectrum) in zip(row, columns, strict=True):
                X = sample.X[y == label, channel].astype(float)
                if spectrum:
                    power = spectra.pooled(spectra.power_spectrum(X).mean(0)[1:], PLOT_POINTS)
                    hz = spectra.pooled(np.fft.rfftfreq(X.shape[-1], 1 / (sample.rate or 1))[1:], PLOT_POINTS)
                    axes.plot(hz, 10 * np.log10(spectra.nonzero(power)), color=REAL, linewidth=0.8)
                    axes.set(xlabel="Hz" if sample.rate else "cycles a sample", ylabel="dB", xmargin=0)
                else:
                    for window in X[:1] if vibration else X[:: -(-len(X) // TRAJECTORIES)]:
                        trace(axes, window, sample.rate, REAL, 0.5 if vibration else 0.8)
                what = "mean spectrum" if spectrum else names[channel]
                axes.set_title(f"{label}: {what}", loc="left", y=1)
                axes.set_xlabel(axes.get_xlabel() if row[0] is grid[-1, 0] else "")
        if rows < len(labels) or len(channels) < len(names):
            shown = f"{rows} of {len(labels)} classes; " * (rows < len(labels))
            figure.suptitle(
                f"{shown}{len(channels)} of {len(names)} channels, where classes differ most",
                y=1 - 0.1 / height,
            )
    return png.getvalue()


def _most_telling(sample: Windows) -> np.ndarray:
    """The channels, from the one whose level or movement differs most between classes."""
    y, spread = labels_of(sample), spectra.nonzero(spectra.channel_spread(sample.X))
    traits = np.stack([sample.X.mean(-1), sample.X.std(-1)], -1) / spread
    means = np.array([traits[y == label].mean(0) for label in np.unique(y)])
    return np.lexsort((np.ptp(sample.X, axis=(0, 2)) == 0, -means.std(0).max(-1).round(6)))

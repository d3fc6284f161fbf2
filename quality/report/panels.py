"""The plots that set one class's synthetic windows beside its real ones. Each draws on one pair of axes."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes

from augment.data.context import Context
from augment.quality.report.plot_data import Pair
from augment.signal import spectra
from augment.signal.bearing import fault_named_by

REAL, SYNTHETIC, REFUSED, GUIDE = "#1f5fa8", "#e07b1a", "#c0392b", "#777777"
WAVEFORMS = 2
TRAJECTORIES = 8
PLOT_POINTS = 2048
HIGHEST_ORDER = 20


Panel = Callable[[Axes, Pair], None]


def panels_for(context: Context) -> dict[str, Panel]:
    if context.kind == "vibration":
        return {
            "Waveforms": waveforms,
            "Mean spectrum": mean_spectra,
            "Mean envelope spectrum": envelope_spectra,
            "Amplitudes": amplitudes,
        }
    return {
        "Windows": trajectories,
        "Median and 10 to 90% band": bands,
        "Mean spectrum": mean_spectra,
        "Values": amplitudes,
    }


def waveforms(axes: Axes, pair: Pair) -> None:
    shown = [(window, colour) for X, _, colour in _sides(pair) for window in spectra.centred(X[:WAVEFORMS])]
    step = 0.9 * max(np.ptp(window) for window, _ in shown) or 1.0
    for row, (window, colour) in enumerate(shown):
        trace(axes, window - row * step, pair.context.rate, colour)
    axes.set(yticks=[], ylabel=f"{pair.quantity}, {step:.2g} apart")


def trajectories(axes: Axes, pair: Pair) -> None:
    for X, _, colour in _sides(pair)[::-1]:
        for window in X[:TRAJECTORIES]:
            trace(axes, window, pair.context.rate, colour, width=0.8)
    axes.set_ylabel(pair.quantity)


def bands(axes: Axes, pair: Pair) -> None:
    time = _time_axis(axes, pair.real.shape[-1], pair.context.rate)
    for X, _, colour in _sides(pair):
        low, middle, high = np.quantile(X, [0.1, 0.5, 0.9], axis=0)
        axes.fill_between(time, low, high, color=colour, alpha=0.2, linewidth=0)
        axes.plot(time, middle, color=colour, linewidth=1.2)


def mean_spectra(axes: Axes, pair: Pair) -> None:
    rate = pair.context.rate
    frequencies = np.fft.rfftfreq(pair.real.shape[-1], 1 / (rate or 1))[1:]
    for X, _, colour in _sides(pair):
        power = spectra.pooled(spectra.power_spectrum(X.astype(float)).mean(0)[1:], PLOT_POINTS)
        level = 10 * np.log10(spectra.nonzero(power + spectra.POWER_FLOOR * power.mean()))
        axes.plot(spectra.pooled(frequencies, PLOT_POINTS), level, color=colour, linewidth=0.8, alpha=0.9)
    axes.set(xlabel="Hz" if rate else "cycles a sample", ylabel="dB", xmargin=0)


def envelope_spectra(axes: Axes, pair: Pair) -> None:
    """In orders of shaft speed where that is known, so that windows at different speeds line up."""
    length, rate = pair.real.shape[-1], pair.context.rate
    in_orders = bool(rate) and all((rpm > 0).all() for _, rpm, _ in _sides(pair))
    frequencies = np.fft.rfftfreq(4 * length, 1 / (rate or 1))
    grid = np.linspace(0, HIGHEST_ORDER if in_orders else frequencies[-1] / 8, 600)
    for X, rpm, colour in _sides(pair):
        each = zip(
            spectra.envelope_spectrum(X, 4 * length), rpm / 60 if in_orders else np.ones(len(X)), strict=True
        )
        mean = np.mean([np.interp(grid, frequencies / turns, own, right=0) for own, turns in each], 0)
        axes.plot(grid, mean, color=colour, linewidth=0.9, alpha=0.9)
    axes.set(xlabel="orders of shaft speed" if in_orders else "Hz" if rate else "cycles a sample")
    axes.set(yticks=[], ylim=(0, 1.12 * axes.get_ylim()[1]), xlim=(0, grid[-1]))
    if in_orders and pair.context.geometry:
        _mark_faults(axes, pair.context.geometry.fault_orders(), fault_named_by(pair.label))


def amplitudes(axes: Axes, pair: Pair) -> None:
    # Rounding can leave a constant channel too narrow a range to cut into bins.
    values = np.concatenate([X.ravel() for X, _, _ in _sides(pair)], dtype=float)
    margin = 1e-6 * np.abs(values).max() or 1.0
    bins = int(np.clip(pair.real.size**0.5, 10, 60))
    edges = np.linspace(values.min() - margin, values.max() + margin, bins + 1)
    for X, _, colour in _sides(pair):
        axes.stairs(100 * np.histogram(X, edges)[0] / X.size, edges, color=colour, linewidth=1.1)
    axes.set(xlabel=pair.quantity, ylabel="% of samples")
    axes.locator_params("x", nbins=4)
    if pair.context.kind == "vibration":
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()


def trace(axes: Axes, window: np.ndarray, rate: float | None, colour: str, width: float = 0.5) -> None:
    axes.plot(_time_axis(axes, len(window), rate), window, color=colour, linewidth=width, alpha=0.9)


def _sides(pair: Pair) -> list[tuple[np.ndarray, np.ndarray, str]]:
    return [(pair.real, pair.real_rpm, REAL), (pair.synthetic, pair.synthetic_rpm, SYNTHETIC)]


def _time_axis(axes: Axes, length: int, rate: float | None) -> np.ndarray:
    unit, per_sample = (
        ("samples", 1.0) if not rate else ("ms", 1e3 / rate) if length < rate else ("s", 1 / rate)
    )
    axes.set(xlabel=unit, xmargin=0)
    return np.arange(length) * per_sample


def _mark_faults(axes: Axes, orders: dict[str, float], labelled: str | None) -> None:
    """The labelled fault with its harmonics, or else each fault's first line."""
    if labelled:
        marks = {labelled if k == 1 else f"{k}x": k * orders[labelled] for k in (1, 2, 3)}
    else:
        marks = {fault[0].upper(): order for fault, order in orders.items()}
    for name, order in marks.items():
        axes.axvline(order, color=GUIDE, linewidth=0.7, linestyle=":", zorder=0)
        place = axes.get_xaxis_transform()
        axes.text(order, 0.99, name, transform=place, ha="center", va="top", color=GUIDE, clip_on=True)

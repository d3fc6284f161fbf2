"""The report's plots."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from augment.data.windows import Windows
from augment.models.monitoring.evidence import Envelope
from augment.models.monitoring.timeline import on_clock, unit_of
from augment.quality.report.figures import drawing

HEALTHY, PRESENT, FAULT, GUIDE = "#2e7d4f", "#1f5fa8", "#b3361f", "#6b747d"
FAULT_COLOURS = [FAULT, PRESENT, "#c98a00", "#7b4fa3", "#0f8b94"]
SHADE: dict[str, Any] = {"alpha": 0.13, "linewidth": 0}
PANEL_INCHES, SPECTRUM_INCHES, HARMONICS = 1.55, 1.9, 3


class Panel(NamedTuple):
    title: str
    lines: pd.DataFrame  # a column per line, indexed by place in time
    colours: list[str]
    healthy: tuple[float, float] | None = None  # the range to shade
    limit: float | None = None
    logarithmic: bool = False


def time_axis(axes: Axes, data: Windows, places: np.ndarray) -> np.ndarray:
    """Label the axis, and return these values of `extents_of` as it shows them."""
    unit = unit_of(data)
    if unit != "date":
        axes.set_xlabel({"s": "Seconds", "sample": "Sample", "window": "Window"}[unit])
        return places
    axes.xaxis.set_major_locator(locator := AutoDateLocator())
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    return on_clock(data, places)


def trends(data: Windows, panels: list[Panel], spans: list[tuple[float, float, bool]]) -> bytes:
    """A PNG of panels over one time axis. Each span is shaded, in grey unless it is a fault."""
    png = io.BytesIO()
    with _stacked(png, len(panels), PANEL_INCHES) as column:
        for axes, panel in zip(column, panels, strict=True):
            x = time_axis(column[-1], data, panel.lines.index.to_numpy())
            marker = "." if len(x) < 60 else ""
            for (name, line), colour in zip(panel.lines.items(), panel.colours, strict=False):
                axes.plot(x, line, marker=marker, color=colour, linewidth=1.2, label=f" {name}")
            for first, last, fault in spans:
                axes.axvspan(
                    *time_axis(column[-1], data, np.array([first, last])),
                    color=FAULT if fault else GUIDE,
                    alpha=0.08,
                    linewidth=0,
                )
            if panel.healthy:
                axes.axhspan(*panel.healthy, color=HEALTHY, alpha=0.2, linewidth=0)
            if panel.limit:
                axes.axhline(panel.limit, color=GUIDE, linestyle="--", linewidth=1)
            if panel.logarithmic:
                axes.set_yscale("log")
                axes.yaxis.set_major_locator(
                    LogLocator(subs=(1, 2, 5) if np.ptp(np.log10(axes.get_ylim())) < 2.2 else (1,))
                )
                axes.yaxis.set_minor_formatter(NullFormatter())
                axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            if panel.lines.shape[1] > 1:
                axes.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=6, frameon=False, borderpad=0)
            axes.set_title(panel.title, loc="left", y=1)
    return png.getvalue()


def envelope(found: Envelope, caption: str) -> bytes:
    """A PNG of the envelope spectrum above a healthy one, on one scale, with the fault frequencies marked."""
    top = min(found.hz[-1], (HARMONICS + 0.3) * max(found.marks.values(), default=np.inf))
    spectra = [(caption, FAULT, found.hz, found.depth)] + (
        [("Healthy", HEALTHY, *found.healthy)] if found.healthy else []
    )
    png = io.BytesIO()
    with _stacked(png, len(spectra), SPECTRUM_INCHES, sharey=True) as column:
        for axes, (title, colour, hz, depth) in zip(column, spectra, strict=True):
            shown = slice(2, np.searchsorted(hz, top) + 1)
            for (name, base), style in zip(found.marks.items(), ("-", "--", ":"), strict=False):
                marks = {
                    "colors": GUIDE,
                    "linestyles": style,
                    "linewidth": 0.9,
                    "label": f"{name}, {base:.1f} Hz",
                }
                axes.vlines(
                    base * np.arange(1, HARMONICS + 1), 0, 1, transform=axes.get_xaxis_transform(), **marks
                )
                column[0].text(
                    base,
                    0.97,
                    f"{name} ",
                    rotation=90,
                    ha="right",
                    va="top",
                    color=GUIDE,
                    transform=column[0].get_xaxis_transform(),
                )
            axes.plot(hz[shown], 100 * depth[shown], color=colour, linewidth=1.1)
            axes.set(xlim=(0, top), ylabel="Modulation (%)")
            axes.set_title(title, loc="left", y=1)
        column[0].set_ylim(0, 1.15 * column[0].get_ylim()[1])
        column[-1].set_xlabel("Hz")
        if found.marks:
            column[0].legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=3, frameon=False, borderpad=0)
    return png.getvalue()


@contextmanager
def _stacked(png: io.BytesIO, count: int, inches: float, *, sharey: bool = False) -> Iterator[np.ndarray]:
    """Axes above each other, over one x axis."""
    height = count * inches + 0.6
    margins = {"left": 0.06, "right": 0.99, "top": 1 - 0.3 / height, "bottom": 0.5 / height, "hspace": 0.35}
    with drawing(png, height) as figure:
        yield figure.subplots(count, 1, sharex=True, sharey=sharey, squeeze=False, gridspec_kw=margins)[:, 0]

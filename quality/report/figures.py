"""Lay panels out as figures. They use no pyplot, so no window opens and no global state changes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from augment.data.context import Context
from augment.quality.report.panels import GUIDE, REAL, REFUSED, SYNTHETIC, panels_for, trace
from augment.quality.report.plot_data import REFUSALS, Pair, Points, Refusal

ROW_INCHES, WIDTH_INCHES, DOTS_PER_INCH = 2.2, 13.0, 110
MAPPED_WINDOWS = 750
MARKERS: dict[str, dict[str, Any]] = {
    "real": {"marker": "o", "markersize": 7, "fillstyle": "none", "zorder": 3},
    "accepted": {"marker": "o", "markersize": 3},
    "refused": {"marker": "x", "markersize": 4, "alpha": 0.6},
}


@contextmanager
def drawing(png: io.BytesIO, height_inches: float) -> Iterator[Figure]:
    style = matplotlib.rc_context(
        {
            "font.size": 8.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.formatter.useoffset": False,
            # A label such as `$5 seal$` is the user's text, and no formula.
            "text.parse_math": False,
        }
    )
    with style:
        figure = Figure((WIDTH_INCHES, height_inches), DOTS_PER_INCH)
        yield figure
        figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})


def comparison(pairs: list[Pair], *, real_name: str = "real") -> bytes:
    """A PNG with a row of panels for each pair."""
    png, height = io.BytesIO(), ROW_INCHES * len(pairs) + 0.3
    with drawing(png, height) as figure:
        # Fixed margins: an automatic layout would draw everything twice.
        margins = {"left": 0.06, "right": 0.99, "top": 1 - 0.55 / height, "bottom": 0.45 / height}
        spacing = {"hspace": 0.48, "wspace": 0.24, "width_ratios": [3, 2.4, 2.4, 1.6]}
        grid = figure.subplots(len(pairs), 4, squeeze=False, gridspec_kw=margins | spacing)
        for row, pair in zip(grid, pairs, strict=True):
            for axes, (title, draw) in zip(row, panels_for(pair.context).items(), strict=True):
                draw(axes, pair)
                axes.set_title(f"{pair.label}: {title.lower()}" if axes is row[0] else title, loc="left", y=1)
        lines = [Line2D([], [], color=colour) for colour in (REAL, SYNTHETIC)]
        figure.legend(lines, [real_name, "synthetic"], loc="upper right", ncols=2, frameon=False)
    return png.getvalue()


def refused_windows(refusals: list[Refusal], context: Context) -> bytes:
    """A PNG of a few refused windows, each over a real one."""
    png = io.BytesIO()
    with drawing(png, 1.9) as figure:
        margins = {"left": 0.06, "right": 0.99, "top": 0.86, "bottom": 0.24, "wspace": 0.26}
        grid = figure.add_gridspec(1, REFUSALS, **margins)
        for place, refusal in enumerate(refusals):
            axes, width = figure.add_subplot(grid[place]), 0.5 if context.kind == "vibration" else 1.2
            trace(axes, refusal.real, context.rate, REAL, width)
            trace(axes, refusal.window, context.rate, REFUSED, width)
            axes.set_ylabel(refusal.quantity)
            axes.set_title(refusal.title, loc="left", y=1)
    return png.getvalue()


def feature_map(groups: list[Points]) -> bytes:
    """A PNG of the windows' features, flattened by t-SNE."""
    groups = [
        group._replace(features=group.features[: MAPPED_WINDOWS // len(groups) + 1]) for group in groups
    ]
    features = np.concatenate([group.features for group in groups])
    features = PCA(min(30, *features.shape), random_state=0).fit_transform(features)
    mapped = TSNE(perplexity=min(30, (len(features) - 1) / 3), max_iter=400, random_state=0).fit_transform(
        features
    )
    parts = np.split(mapped, np.cumsum([len(group.features) for group in groups])[:-1])
    labels = list(dict.fromkeys(group.label for group in groups))
    palette = matplotlib.colormaps["tab10" if len(labels) <= 10 else "tab20"]
    png = io.BytesIO()
    with drawing(png, 5.5) as figure:
        axes = figure.add_axes((0, 0, 1, 0.94), frame_on=False, xticks=[], yticks=[])
        for group, places in zip(groups, parts, strict=True):
            colour = palette(labels.index(group.label) % palette.N)
            axes.plot(*places.T, color=colour, linestyle="", **MARKERS[group.role])
            if group.role == "real":
                medoid = places[np.abs(places[:, None] - places).sum((1, 2)).argmin()]
                backing = {"color": "white", "alpha": 0.6, "pad": 0.5}
                axes.annotate(
                    group.label, tuple(medoid), (9, 9), textcoords="offset points", bbox=backing, zorder=4
                )
        keys = [Line2D([], [], color=GUIDE, linestyle="", **style) for style in MARKERS.values()]
        figure.legend(keys, MARKERS, loc="upper right", ncols=3, frameon=False)
    return png.getvalue()

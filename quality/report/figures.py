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
STYLE: Any = {
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    # A label such as `$5 seal$` is the user's text, and no formula.
    "text.parse_math": False,
}
MARKERS: dict[str, dict[str, Any]] = {
    "real": {"marker": "o", "markersize": 7, "fillstyle": "none", "zorder": 3},
    "accepted": {"marker": "o", "markersize": 3},
    "refused": {"marker": "x", "markersize": 4, "alpha": 0.6},
}


@contextmanager
def drawing(png: io.BytesIO, height_inches: float) -> Iterator[Figure]:
    with matplotlib.rc_context(STYLE):
        figure = Figure((WIDTH_INCHES, height_inches), DOTS_PER_INCH)
        yield figure
        _save(figure, png)


class Sheet:
    """One figure that is drawn on again for each class, since making axes and ticks takes longer than drawing."""

    def __init__(self, rows: int, columns: int, height_inches: float, **layout: Any) -> None:
        with matplotlib.rc_context(STYLE):
            self.figure = Figure((WIDTH_INCHES, height_inches), DOTS_PER_INCH)
            # Fixed margins: an automatic layout would draw everything twice.
            layout = {"left": 0.06, "right": 0.99} | layout
            self.grid = self.figure.subplots(rows, columns, squeeze=False, gridspec_kw=layout)
            for axes in self.grid.flat:
                axes.xaxis.set_label_coords(0.5, -0.24 / (axes.get_position().height * height_inches))
                axes.locator_params(nbins=5)

    @contextmanager
    def drawing(self, png: io.BytesIO) -> Iterator[np.ndarray]:
        with matplotlib.rc_context(STYLE):
            for axes in self.grid.flat:
                for artist in (*axes.lines, *axes.collections, *axes.patches, *axes.texts):
                    artist.remove()
                axes.relim()
                axes.set_autoscale_on(True)
            yield self.grid
            _save(self.figure, png)


class Comparison(Sheet):
    """A row of panels for each pair."""

    def __init__(self, pairs: int = 1, real_name: str = "real") -> None:
        height = ROW_INCHES * pairs + 0.3
        spacing = {"hspace": 0.48, "wspace": 0.24, "width_ratios": [3, 2.4, 2.4, 1.6]}
        super().__init__(pairs, 4, height, top=1 - 0.55 / height, bottom=0.45 / height, **spacing)
        lines = [Line2D([], [], color=colour) for colour in (REAL, SYNTHETIC)]
        with matplotlib.rc_context(STYLE):
            self.figure.legend(lines, [real_name, "synthetic"], loc="upper right", ncols=2, frameon=False)

    def png(self, pairs: list[Pair]) -> bytes:
        with self.drawing(png := io.BytesIO()) as grid:
            for row, pair in zip(grid, pairs, strict=True):
                for axes, (title, draw) in zip(row, panels_for(pair.context).items(), strict=True):
                    draw(axes, pair)
                    axes.set_title(
                        f"{pair.label}: {title.lower()}" if axes is row[0] else title, loc="left", y=1
                    )
        return png.getvalue()


class RefusedWindows(Sheet):
    """A few refused windows, each over a real one."""

    def __init__(self) -> None:
        super().__init__(1, REFUSALS, 1.9, top=0.86, bottom=0.24, wspace=0.26)

    def png(self, refusals: list[Refusal], context: Context) -> bytes:
        with self.drawing(png := io.BytesIO()) as grid:
            for place, axes in enumerate(grid[0]):
                axes.set_visible(place < len(refusals))
            for axes, refusal in zip(grid[0], refusals, strict=False):
                width = 0.5 if context.kind == "vibration" else 1.2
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


def _save(figure: Figure, png: io.BytesIO) -> None:
    figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})

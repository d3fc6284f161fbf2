"""Lay panels out as figures. They use no pyplot, so no window opens and no global state changes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from quality.report.panels import REAL, SYNTHETIC, Pair, panels_for

ROW_INCHES, WIDTH_INCHES, DOTS_PER_INCH = 2.2, 13.0, 110


@contextmanager
def _drawing(png: io.BytesIO, height_inches: float) -> Iterator[Figure]:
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
    with _drawing(png, height) as figure:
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

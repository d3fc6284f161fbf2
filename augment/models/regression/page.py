"""Estimates as one HTML page."""

import io

import numpy as np
import pandas as pd

from augment.core.files import PathLike, replacing
from augment.core.html import render_page
from augment.data.windows import Windows
from augment.models.monitoring.figures import HEALTHY, PRESENT, SHADE, time_axis
from augment.models.monitoring.timeline import extents_of, timelines_of
from augment.models.monitoring.wording import duration, moment, title_of
from augment.quality.report.figures import drawing

MOST_TRENDS = 12


def save_report(data: Windows, estimates: pd.DataFrame, notes: list[str], path: PathLike) -> None:
    """From an `estimate_table`. Those of remaining life come with the shortest first."""
    is_life, latest, trends = "lower" in estimates, [], dict[str, bytes]()
    table = estimates.assign(at=extents_of(data)[1], timeline=timelines_of(data)).sort_values(
        "at", kind="stable"
    )
    last = table.dropna(subset="value").groupby("timeline").tail(1)
    for row in (last.sort_values("value") if is_life else last).to_dict("records"):
        found = f"{duration(data, row['value'])} left" if is_life else f"{row['value']:.4g}"
        if is_life and np.isfinite(row["lower"]):
            found += f" (90% interval: {duration(data, row['lower'])} to {duration(data, row['upper'])})"
        name = title_of(row["timeline"])
        latest.append(f"{name}: {found}, as of {moment(data, row['at'])}.")
        if len(trends) < MOST_TRENDS:
            trends[name] = _trend(data, table[table.timeline == row["timeline"]], is_life)
    quantity = "Remaining life" if is_life else "Estimates"
    page = render_page(
        "augment.models.regression", quantity=quantity, latest=latest, notes=notes, trends=trends
    )
    with replacing(path) as file:
        file.write(page.encode())


def _trend(data: Windows, table: pd.DataFrame, is_life: bool) -> bytes:
    png, scale = io.BytesIO(), 3600 if is_life else 1
    with drawing(png, 3) as figure:
        axes = figure.add_axes((0.07, 0.17, 0.92, 0.72))
        x = time_axis(axes, data, table["at"].to_numpy())
        axes.plot(x, table.value / scale, color=PRESENT, label="estimate")
        if is_life:
            axes.fill_between(
                x, table.lower / scale, table.upper / scale, color=PRESENT, **SHADE, label="90% interval"
            )
            axes.set_ylabel("Hours left")
        if "measured" in table:
            axes.plot(x, table.measured / scale, ".", color=HEALTHY, markersize=3, label="true")
        figure.legend(loc="upper right", ncols=3, frameon=False)
    return png.getvalue()

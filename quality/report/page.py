"""The report as one HTML page that needs no network and no scripts."""

import base64
import math

import jinja2
import numpy as np

from quality.gate.checks import MEANINGS
from quality.report import figures
from quality.report.sections import Section

FIGURE_MEANINGS = {name: f"Refused if {meaning}." for name, meaning in MEANINGS.items()} | {
    "variety": "How far apart the candidates are, where real windows score 1. Below the limit they have collapsed.",
    "clusters covered": "How many of the operating states in the real windows the candidates reach.",
    "Fréchet": "The distance between the means and covariances of two equally large sets of features.",
    "classifier": "How well a classifier tells them from real windows: 0.5 is chance, and 1 is always.",
}


def render(sections: list[Section], facts: dict[str, str], notes: list[str]) -> str:
    points = [group for section in sections for group in section.points]
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("quality", "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"png": _data_address, "number": _number}
    return environment.get_template("page.html").render(
        sections=sections, facts=facts, notes=notes, points=points, meanings=FIGURE_MEANINGS, draw=figures
    )


def _data_address(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _number(value: float) -> str:
    return (
        np.format_float_positional(round(value, 4) + 0.0, 3, fractional=False, trim="-")
        if math.isfinite(value)
        else ""
    )

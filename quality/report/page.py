"""The report as one HTML page."""

from augment.core.html import render_page
from augment.quality.gate.checks import MEANINGS
from augment.quality.report import figures
from augment.quality.report.sections import Section
from augment.quality.report.usefulness import Usefulness

FIGURE_MEANINGS = {name: f"Refused if {meaning}." for name, meaning in MEANINGS.items()} | {
    "variety": "How far apart the candidates are, where real windows score 1. Below the limit they have collapsed.",
    "clusters covered": "How many of the operating states in the real windows the candidates reach.",
    "Fréchet": "The distance between the means and covariances of two equally large sets of features.",
    "classifier": "How well a classifier tells them from real windows: 0.5 is chance, and 1 is always.",
}


def render(
    sections: list[Section], facts: dict[str, str], notes: list[str], usefulness: Usefulness | None
) -> str:
    points = [group for section in sections for group in section.points]
    return render_page(
        "augment.quality.report",
        sections=sections,
        facts=facts,
        notes=notes,
        usefulness=usefulness,
        points=points,
        meanings=FIGURE_MEANINGS,
        feature_map=figures.feature_map,
        comparison=figures.Comparison(),
        refused=figures.RefusedWindows(),
    )

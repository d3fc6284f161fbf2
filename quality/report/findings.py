"""What the gate found of one class's candidates, in figures and in plain words."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from augment.data.context import Label
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.quality.distances.set_measures import frechet_distance, separability
from augment.quality.gate.checks import CHECKS, MEANINGS
from augment.quality.gate.features import Features
from augment.quality.gate.gate import Gate, Verdicts
from augment.quality.gate.sets import MIN_VARIETY, judge_set
from augment.quality.gate.standard import Standard
from augment.quality.report.usefulness import Usefulness

# Real windows themselves pass at about the pass rate, and this far below it is still like them.
SAMPLING_MARGIN = 0.15
LEAST_WORTH_FILTERING = 0.2
# A cluster is missed if it gets less than this part of its share, where its share is a few windows or more.
FAIR_SHARE_PART, FAIR_SHARE_WINDOWS = 0.1, 5
MIN_HALF = 4
HALVINGS = 3

USE, FILTER, NARROW, VARIED, REJECT = "use", "filter", "narrow", "varied", "do not use"


class Figure(NamedTuple):
    """One measure of the candidates, beside what real windows score against each other."""

    name: str
    synthetic: float
    real: float
    limit: float = np.nan

    @property
    def beyond_limit(self) -> bool:
        return (self.synthetic - self.limit) * (self.limit - self.real) > 0


@dataclass(frozen=True)
class Finding:
    label: Label
    candidates: int
    accepted: int
    refused: dict[str, int]  # by reason, the commonest first
    verdict: str
    advice: str
    set_refused_for: str
    figures: list[Figure]
    notes: list[str]
    changed_copies: int  # how many candidates were judged as such. `figures` are of the others.
    copy_figures: list[Figure]

    @property
    def usable_share(self) -> float:
        """The share that was accepted, or 0 if the set as a whole is refused."""
        return 0.0 if self.set_refused_for else self.accepted / self.candidates


def examine(
    label: Label,
    verdicts: Verdicts,
    gate: Gate,
    sample: Features | None,
    clusters: np.ndarray,
    usefulness: Usefulness | None,
) -> Finding:
    """`sample` is drawn from the accepted candidates, and `clusters` numbers those of the gate's references."""
    standard, accepted = gate.standards.get(label), int(verdicts.accepted.sum())
    refused = dict(Counter(verdicts.reason[~verdicts.accepted].tolist()).most_common())
    figures, copy_figures = (_window_figures(label, verdicts, gate, changed) for changed in (False, True))
    set_reason, missed = "", 0
    if standard and sample:
        real, total = standard.reference.windows, len(np.unique(clusters))
        whole = judge_set(sample.features, real.features, standard.reference.apart)
        set_reason, missed = whole.reason, _missed_clusters(sample, real, clusters)
        figures += [
            Figure("MMD", whole.mmd, whole.real_mmd, whole.mmd_limit),
            Figure("variety", whole.variety, 1.0, MIN_VARIETY),
            Figure("clusters covered", total - missed, total),
            *_against_halves(sample.features, real.features),
        ]
    verdict, advice = _advise(accepted / len(verdicts.reason), gate.pass_rate, refused, set_reason, missed)
    if usefulness and label in usefulness.helped and verdict in (REJECT, FILTER):
        verdict, advice = (
            VARIED,
            (
                f"Many are refused, most often for {next(iter(refused), set_reason)}, but they lower the "
                "held-out error. If they are varied on purpose, train on them, and confirm it with augment evaluate."
            ),
        )
    elif usefulness and usefulness.with_all <= usefulness.real_only and verdict == REJECT:
        advice += (
            " They do not raise the held-out error, so if they are varied on purpose, try augment evaluate."
        )
    known = [figure for figure in figures if np.isfinite(figure.synthetic)]
    notes = _notes(standard) if standard else []
    total, copies = len(verdicts.reason), int(verdicts.changed.sum())
    return Finding(
        label,
        total,
        accepted,
        refused,
        verdict,
        advice.strip(),
        set_reason,
        known,
        notes,
        copies,
        copy_figures,
    )


def _notes(standard: Standard) -> list[str]:
    notes = []
    if standard.thin:
        notes.append(f"Evidence is thin: {standard.evidence} real windows. Limits lean on the other classes.")
    if standard.reference.impacts:
        notes.append(f"The real windows show {standard.reference.impacts}.")
    return notes


def _advise(
    share: float, pass_rate: float, refused: dict[str, int], set_reason: str, missed: int
) -> tuple[str, str]:
    why = next(
        (f"A window is most often refused because {MEANINGS[reason]} ({reason})." for reason in refused), ""
    )
    if share < LEAST_WORTH_FILTERING:
        return REJECT, f"{why} Mend the generator, or try another."
    if set_reason == "collapse":
        return REJECT, f"Windows pass one by one, but {MEANINGS[set_reason]}. Make the generator vary more."
    filtering = (
        f"{why} Train only on the windows that --keep writes." if share < pass_rate - SAMPLING_MARGIN else ""
    )
    if missed or set_reason:
        gap = f"they miss {missed} of the real clusters" if missed else MEANINGS[set_reason]
        return (
            NARROW,
            f"Windows pass one by one, but {gap}. Generate per cluster, and keep the real ones. {filtering}",
        )
    return (FILTER, filtering) if filtering else (USE, "They pass about as often as real windows do.")


def _window_figures(label: Label, verdicts: Verdicts, gate: Gate, changed: bool) -> list[Figure]:
    """The median scores of the changed copies, or of the new samples, in the checks that they were held to."""
    judged = verdicts.scores[(verdicts.changed == changed) & ~np.isnan(verdicts.scores).all(1)]
    if not len(judged):
        return []
    columns = (own.tolist() for own in (np.median(judged, 0), *gate.limits_of(label, changed=changed)))
    figures = (Figure(check.name, *numbers) for check, *numbers in zip(CHECKS, *columns, strict=True))
    return [figure for figure in figures if np.isfinite(figure.synthetic + figure.limit)]


def _missed_clusters(new: Features, real: Features, clusters: np.ndarray) -> int:
    """Each candidate counts for the cluster of the nearest real window."""
    sizes = np.bincount(clusters)
    reached = np.bincount(
        clusters[squared_distances(new.features, real.features).argmin(1)], minlength=len(sizes)
    )
    fair = len(new) * sizes / sizes.sum()
    return int(((fair >= FAIR_SHARE_WINDOWS) & (reached < FAIR_SHARE_PART * fair)).sum())


def _against_halves(new: np.ndarray, real: np.ndarray) -> list[Figure]:
    """Compare half the real windows with the other half, and with as many candidates. Size biases both measures."""
    half, rng = min(len(real) // 2, len(new)), np.random.default_rng(0)
    if half < MIN_HALF:
        return []
    values = []
    for seed in range(HALVINGS):
        first, second = np.split(rng.permutation(real)[: 2 * half], 2)
        others = (rng.permutation(new)[:half], second)
        values.append(
            [[frechet_distance(first, o) for o in others], [separability(first, o, seed) for o in others]]
        )
    frechet, classifier = np.mean(values, 0).tolist()
    return [Figure("Fréchet", *frechet), Figure("classifier", *classifier)]

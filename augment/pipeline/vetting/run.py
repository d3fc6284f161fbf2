"""`augment.quality_report`: vet any generator's windows against real ones."""

from dataclasses import replace

import numpy as np

from augment.core.errors import InputError
from augment.data.limits import Limits, limit_table
from augment.data.schema import NO_PARENT
from augment.data.selection import context_of, labels_of, require_windows, select_real
from augment.data.storage import copy_rows
from augment.data.windows import Windows
from augment.generators.clustering import SPEED_TOLERANCE, find_clusters
from augment.generators.methods import HYBRIDS, MATCH_STATISTICS
from augment.pipeline.generation.fitting import fit_gate
from augment.pipeline.generation.merging import find_rows
from augment.pipeline.vetting.report import QualityReport
from augment.pipeline.vetting.usefulness import measure_usefulness
from augment.quality.gate.changes import Declared
from augment.quality.gate.gate import MAX_REFERENCES, PASS_RATE
from augment.quality.report.sections import Inquiry, Side

# Beyond the first references of each class, real windows serve only the check for copies.
COPY_CHECK_VALUES = 2**25
ONE_CLASS = "all"


def quality_report(
    real: Windows,
    synthetic: Windows | None = None,
    *,
    pass_rate: float = PASS_RATE,
    limits: Limits | None = None,
    seed: int = 0,
) -> QualityReport:
    """Judge each synthetic window, and each class's set, by how the real windows differ from each other.

    Parameters
    ----------
    real : Windows
        The real windows. A result of `generate`, given alone, is split into its two parts.
    synthetic : Windows
        The candidates. If some are marked as synthetic, only those are judged.
    pass_rate : float
        The share of real windows that should be accepted.
    limits : Limits
        The lowest and highest value allowed, or None, by channel.
    seed : int
        Chooses the samples that are compared and drawn, where a set is large.

    Examples
    --------
    >>> from augment.examples import pump
    >>> bool(quality_report(pump(), pump(seed=1)).accepted.mean() > 0.8)
    True
    """
    given, rng = _candidates(real, synthetic), np.random.default_rng(seed)
    rows = np.flatnonzero(given.is_synthetic | ~given.is_synthetic.any())
    real, y = _with_common_labels(real, given)
    real, rpm, notes = _with_common_speeds(real, given)
    known = select_real(real, per_class=len(real), values=COPY_CHECK_VALUES, rng=rng)
    gate, context = fit_gate(known, pass_rate, limit_table(limits, real)), context_of(known)
    y, candidates = y[rows], Side(given.X if len(rows) == len(given) else copy_rows(given.X, rows), rpm[rows])
    declared = _declared(given, known).take(rows)
    verdicts = gate.vet(candidates.X, y, candidates.rpm, declared)
    useful = measure_usefulness(known, gate, candidates, y, declared, verdicts.accepted)
    inquiry = Inquiry(gate, context, real.quantities, candidates, verdicts, useful)
    notes += _how_judged(given, verdicts.changed)
    sections = []
    for label in np.unique(y).tolist():
        own = Side(known.X, known.speeds).take(np.flatnonzero(known.y == label)[:MAX_REFERENCES])
        clusters = find_clusters(own.X, context.kind, own.rpm, rng) if len(own.X) else np.empty(0, int)
        sections.append(inquiry.section(label, rng.permutation(np.flatnonzero(y == label)), own, clusters))
    if absent := sorted(gate.standards.keys() - set(y.tolist())):
        notes.append(f"There are no candidates for {', '.join(map(str, absent))}.")
    facts = {
        "Compared with": f"{len(known):,} real windows of {context.kind} data",
        "Channels": str(real.X.shape[1]),
        "Samples in a window": str(real.X.shape[2]),
        "Pass rate for real windows": f"{100 * pass_rate:g}%",
    }
    return QualityReport(given, rows, y, verdicts, sections, facts, notes, useful)


def _how_judged(given: Windows, changed: np.ndarray) -> list[str]:
    notes = []
    if new := (~changed).sum():
        notes.append(f"{new:,} candidates were judged as new samples: could each be an unseen real window?")
    if changed.any():
        notes.append(
            f"{changed.sum():,} candidates were judged as changed copies ({', '.join(given.changes)}): "
            "does each differ from its parent only as it declares, and keep its class? They need not pass for real, "
            "and are left out of the verdicts on sets."
        )
    if tuned := [name for name in MATCH_STATISTICS if given.method is not None and name in given.method]:
        notes.append(
            f"{' and '.join(tuned)} was fitted to statistics that the gate also measures, so the gate "
            "is no independent judge of its windows."
        )
    if hybrids := [name for name in tuned if name in HYBRIDS]:
        notes.append(
            f"{' and '.join(hybrids)} is a hybrid: each window is a blend of aligned real ones. The network writes "
            "the weights, which keep a blend's variance; most of the realism comes from the real waveforms."
        )
    if given.settings.get("pass_rate"):
        notes.append(
            "generate kept only windows that passed this gate, so a high share is to be expected here."
        )
    return notes


def _candidates(real: Windows, synthetic: Windows | None) -> Windows:
    require_windows(real)
    if synthetic is None:
        if not real.is_synthetic.any():
            raise InputError("no window is marked as synthetic; give the candidates as a second set")
        return real
    require_windows(synthetic)
    if difference := real.mismatch(synthetic):
        raise InputError(
            f"the real and synthetic windows cannot be compared, as {difference}; cut and name them alike"
        )
    return synthetic


def _with_common_labels(real: Windows, given: Windows) -> tuple[Windows, np.ndarray]:
    """The real set with labels, and the candidates' labels in the same type."""
    if real.y is None:
        return replace(real, y=np.full(len(real), ONE_CLASS)), np.full(len(given), ONE_CLASS)
    if given.y is None and (real.y == real.y[0]).all():
        return real, np.full(len(given), real.y[0])
    y = labels_of(given)
    if (y.dtype.kind == "U") == (real.y.dtype.kind == "U"):
        return real, y
    return replace(real, y=real.y.astype(str)), y.astype(str)


def _with_common_speeds(real: Windows, given: Windows) -> tuple[Windows, np.ndarray, list[str]]:
    """Speed is allowed for on both sides or on neither. Candidates without one count as at the usual speed."""
    running = real.speeds[real.speeds > 0]
    if given.rpm is None and len(running) and np.ptp(np.log(running)) > SPEED_TOLERANCE:
        return (
            replace(real, rpm=None),
            given.speeds,
            ["The candidates have no rpm, so speed is not allowed for."],
        )
    return real, given.speeds, []


def _declared(given: Windows, known: Windows) -> Declared:
    """The changes that the candidates record, with their parents as rows of the gate's windows."""
    if given.parents is None or not given.parents.size:
        return Declared.nothing(len(given))._replace(changes=given.changes)
    rows, places = find_rows(known, given), np.full(len(given) + 1, NO_PARENT)
    places[rows[rows != NO_PARENT]] = np.flatnonzero(rows != NO_PARENT)
    return Declared(places[given.parents], given.changes)

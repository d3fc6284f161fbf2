"""The bearing simulator's speed, and what a plain classifier learns from it.

python benchmarks/simulator.py [DATA]
"""

import sys
import time
from dataclasses import replace

import numpy as np
import rigs
from sklearn.ensemble import ExtraTreesClassifier
from timing import best_seconds, heading, row

import augment
from generators.bearing.machine import Defect, Machine
from generators.bearing.model import Run
from generators.bearing.reference import reference_acceleration
from quality.bearing import CATALOGUE
from quality.views import envelope_spectrum

RATE, RPM = 12_000, 1800
WINDOWS = {"cwru": 4096, "hit": 16384}
SEEDS = range(3)
TOLERANCES = 10 ** -np.arange(2, 9, 0.5)


def speed():
    heading("Defect", "Error", "Seconds", "solve_ivp", "Tolerance", "Its error", "Its seconds", "Ratio")
    for kind in ("outer", "inner", "ball"):
        machine = Machine(geometry=CATALOGUE["6205"], defects=(Defect(kind, 0.5),))
        run = Run.draw(machine, RPM, RATE, 2048, np.random.default_rng(0))
        truth = replace(run, substeps=64 * run.substeps).acceleration()
        ours, seconds = error(run.acceleration(), truth), best_seconds(run.acceleration, budget=0.3)
        rivals = [rival(run, truth, ours, method) for method in ("RK23", "RK45", "LSODA")]
        best = min(rivals, key=lambda cells: cells[-1])
        row(kind, ours, seconds, *best, round(best[-1] / seconds))

    print()
    heading("augment.simulate", "Seconds of signal a second")
    for rate, window in ((12_000, 4096), (25_600, 16384)):
        options = {"rate": rate, "window": window, "per_class": 50}
        background = augment.simulate("6205", **options)
        healthy = replace(background[background.y == "normal"][:4], synthetic=None)
        for name, more in (("alone", {}), ("on healthy windows", {"healthy": healthy})):
            made = augment.simulate("6205", **options, **more).synthetic.sum() * window / rate
            seconds = best_seconds(lambda: augment.simulate("6205", **options, **more))  # noqa: B023
            row(f"{rate} Hz, {name}", made / seconds)


def error(signal, truth):
    return float(np.linalg.norm(signal - truth) / np.linalg.norm(truth))


def rival(run, truth, wanted, method):
    """One of scipy's methods at the loosest tolerance that is as accurate. Its time is CPU time."""
    for tolerance in TOLERANCES:
        start = time.process_time()
        theirs = error(reference_acceleration(run, tolerance, method, 2 * run.substeps), truth)
        if theirs <= wanted:
            return method, float(tolerance), theirs, time.process_time() - start
    return method, np.nan, np.nan, np.inf


def order_peaks(data, geometry):
    """How far the envelope spectrum rises above its median at each fault's harmonics and sidebands."""
    outer, inner, ball, cage = geometry.fault_orders().values()
    lines = [k * order for order in (outer, inner, ball, cage, 1) for k in (1, 2, 3)]
    lines += [inner - 1, inner + 1, ball - cage, ball + cage]
    size, features = 4 * data.X.shape[-1], []
    for window, rpm in zip(data.X, data.rpm, strict=True):
        spectrum, orders = envelope_spectrum(window, size)[0], np.fft.rfftfreq(size, rpm / 60 / data.rate)
        peaks = np.interp(np.outer(lines, np.linspace(0.98, 1.02, 17)), orders, spectrum).max(1)
        features.append(np.log(peaks / np.median(spectrum[orders < max(lines)])))
    return np.array(features)


def diagnosis():
    heading("Rig", "Balanced error, %", "By seed", "Error by class")
    for name, window in WINDOWS.items():
        data = rigs.load(name, window)
        kinds = data.meta["kind"]
        # The first half of each healthy recording is the background. All else is the test.
        early = np.array(
            [
                start < data.start[data.recording == own].max() / 2
                for start, own in zip(data.start, data.recording, strict=True)
            ]
        )
        known = early & (kinds == "normal")
        faults, truth, guesses = sorted(set(kinds) - {"normal"}), kinds[~known], []
        for seed in SEEDS:
            made = augment.simulate(
                faults=faults, healthy=data[known], rpm_range=rigs.rpm_range(data), per_class=300, seed=seed
            )
            trees = ExtraTreesClassifier(300, random_state=seed).fit(order_peaks(made, made.geometry), made.y)
            guesses.append(trees.predict(order_peaks(data[~known], made.geometry)))
        errors, wrong = [rigs.balanced_error(truth, guess) for guess in guesses], np.mean(guesses != truth, 0)
        by_class = ", ".join(f"{kind} {100 * wrong[truth == kind].mean():.1f}" for kind in np.unique(truth))
        row(name, float(np.mean(errors)), ", ".join(f"{e:.1f}" for e in errors), by_class)


if __name__ == "__main__":
    diagnosis() if sys.argv[1:] else speed()

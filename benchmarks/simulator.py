"""The bearing simulator's speed, and what a plain classifier learns from it.

python benchmarks/simulator.py [DATA]
"""

import sys
import time
from dataclasses import replace

import numpy as np
import rigs
from bearing_reference import reference_acceleration
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import ExtraTreesClassifier
from timing import best_seconds, heading, row

import augment
from augment.generators.bearing.machine import Defect, Machine
from augment.generators.bearing.model import Run
from augment.signal.bearing import CATALOGUE
from augment.signal.spectra import envelope_spectrum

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
        for name, more in (
            ("alone", {}),
            ("on healthy windows", {"healthy": healthy}),
            ("alone, rollers", {"rollers": True}),
        ):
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


def order_spectra(data, orders):
    """The log envelope spectrum of each window at these multiples of its speed, each the largest of its row."""
    size = 4 * data.X.shape[-1]
    spectra = [
        np.interp(orders, np.fft.rfftfreq(size, rpm / 60 / data.rate), envelope_spectrum(window, size)[0])
        for window, rpm in zip(data.X, data.rpm, strict=True)
    ]
    return np.log(np.max(spectra, -1))


def views_of(geometry):
    """Two sets of orders: overlapping bands up to 20, and 2% around the faults' harmonics and sidebands."""
    outer, inner, ball, cage = geometry.fault_orders().values()
    lines = [k * order for order in (outer, inner, ball, cage, 1) for k in (1, 2, 3)]
    lines += [inner - 1, inner + 1, ball - cage, ball + cage]
    return {
        "whole spectrum": sliding_window_view(np.geomspace(2.25, 22, 700) - 2, 9)[::5],
        "fault frequencies only": np.outer(lines, np.linspace(0.98, 1.02, 17)),
    }


def diagnosis():
    heading("Rig", "Features", "Balanced error, %", "By seed", "By class", "At the other conditions")
    for name, window in WINDOWS.items():
        data = rigs.load(name, window)
        # The first half of each healthy recording is the background. All else is the test.
        middles = [data.start[data.recording == own].max() / 2 for own in data.recording]
        known = (data.start < middles) & (data.y == "normal")
        test, speeds = data[~known], rigs.rpm_range(data)
        truth, other = test.meta["kind"], test.meta["condition"] != rigs.RIGS[name].known_condition
        options = {"faults": sorted(set(truth) - {"normal"}), "healthy": data[known], "rpm_range": speeds}
        sets = [augment.simulate(**options, per_class=300, seed=seed) for seed in SEEDS]
        for view, orders in views_of(sets[0].geometry).items():
            trees, real = ExtraTreesClassifier(300, random_state=0), order_spectra(test, orders)
            predicted = [trees.fit(order_spectra(made, orders), made.y).predict(real) for made in sets]
            errors, wrong = [rigs.balanced_error(truth, g) for g in predicted], np.mean(predicted != truth, 0)
            row(
                name,
                view,
                np.mean(errors),
                ", ".join(f"{value:.1f}" for value in errors),
                ", ".join(f"{kind} {100 * wrong[truth == kind].mean():.1f}" for kind in np.unique(truth)),
                np.mean([rigs.balanced_error(truth[other], g[other]) for g in predicted]),
            )


if __name__ == "__main__":
    if sys.argv[1:]:
        diagnosis()
    else:
        speed()

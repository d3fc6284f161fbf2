"""The default recipe for process data and machine cycles, fitted to the real windows."""

import logging
from dataclasses import replace

import numpy as np

from augment.data.context import Label
from augment.data.instruments import standardised_channels
from augment.generators.base import Conditions
from augment.generators.clustering import SHAPE_POINTS, shape_matters
from augment.generators.noise.generator import FreshNoise
from augment.generators.recipes.base import Recipe
from augment.generators.recipes.variation import severity_factors
from augment.generators.samples import Samples, join
from augment.generators.transforms.amplitude import Drift, Scaling
from augment.generators.transforms.base import Step
from augment.generators.transforms.process import HealthyVariation, OperatingPoint, Severity
from augment.generators.transforms.timing import TimeWarp
from augment.quality.distances import dtw
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.arrays import dc_and_ac, rms
from augment.signal.spectra import centred, channel_spread, nonzero, pooled

FRESH_NOISE_SHARE = 0.5
# Some faults look like no healthy state with something added, and only their unmoved windows pass the gate.
MOVED_SHARE = 0.7
MIN_SEVERITY = 1.25
# A healthy window has only noise to scale, and more of that can be a fault.
HEALTHY_FACTOR = 1.1
TIMING_WINDOWS, TIMING_SHARES = 24, np.array([0, 0.01, 0.02, 0.04, 0.08, 0.16])
# `TimeWarp` moves a sample by this share of the window, as RMS, for each unit of its `max_spread`.
SHIFT_BY_SPREAD = 0.085
MAX_WARP = 0.25
CYCLE_MISMATCH = 0.3
DRIFT_SHARE = 0.8

log = logging.getLogger("augment")


class ProcessRecipe(Recipe):
    """Healthy windows show what may vary without a fault: the operating point and the noise, or shape and timing."""

    def prepare(self, rng: np.random.Generator) -> None:
        usual = (
            self.healthy
            if len(self.healthy) > 1
            else self.X[self.y == max(self.labels, key=self.y.tolist().count)]
        )
        scaled = pooled((usual - usual[:1, :, :1]) / nonzero(channel_spread(usual)), SHAPE_POINTS)
        self.steps: list[Step] = []
        self.severity: dict[object, float] = {}
        self.fresh_noise: FreshNoise | None = None
        if not _are_cycles(scaled):
            self.recipe = self._fit_levels(rng)
        else:
            self.recipe = self._fit_cycles(scaled) if shape_matters(scaled) else self._fit_noisy_cycles()
        if len(self.healthy) < 2:
            log.warning(
                "Without healthy windows, severity and operating point are not varied; see --healthy-label."
            )
            self.steps.append(Scaling())
        self.standardised = standardised_channels(self.X) & (len(self.X) > 2)
        if self.standardised.any():
            self.recipe.append("Mean and RMS are kept, since every real window is standardised.")

    def draw(self, label: Label, count: int, rng: np.random.Generator, conditions: Conditions) -> Samples:
        fresh = rng.binomial(count, FRESH_NOISE_SHARE) if self.fresh_noise else 0
        made = self.real_windows(label, count - fresh, rng)
        if self.fresh_noise and fresh:
            made = join([made, self.fresh_noise.sample({label: fresh}, rng)]).take(rng.permutation(count))
        if factor := self.severity.get(label):
            made = self.transform(
                made, Severity(healthy=self.healthy, min_factor=1 / factor, max_factor=factor), rng
            )
        for step in self.steps:
            made = self.transform(made, step, rng)
        return self._standardise(made) if self.standardised.any() else made

    def _standardise(self, made: Samples) -> Samples:
        (level, real), ac = dc_and_ac(self.X[:1]), dc_and_ac(made.X)[1]
        gains = np.where(self.standardised, nonzero(rms(real)) / nonzero(rms(ac)), 1)
        changes = {**made.changes, "channel_gain": np.abs(np.log(gains)).max((1, 2))}
        return replace(made, X=np.where(self.standardised, level + gains * ac, made.X), changes=changes)

    def _fit_cycles(self, scaled: np.ndarray) -> list[str]:
        shift = _timing_spread(scaled[:TIMING_WINDOWS])
        self.steps.append(TimeWarp(max_spread=min(shift / SHIFT_BY_SPREAD, MAX_WARP), interpolate=False))
        if len(self.healthy) > 1:
            self.steps.append(HealthyVariation(healthy=self.healthy))
        return [
            "The windows are cycles of one shape, so new ones take on part of how healthy cycles differ.",
            f"Timing varies by about {min(shift, MAX_WARP * SHIFT_BY_SPREAD):.1%} of a window. Real timing varies "
            f"by {shift:.1%}.",
        ]

    def _fit_noisy_cycles(self) -> list[str]:
        self.steps += [OperatingPoint(healthy=self.healthy)] if len(self.healthy) > 1 else []
        self.steps.append(Drift(max_share=DRIFT_SHARE))
        return [
            "The windows are cycles that differ most in their noise. It may carry the fault, so it is kept, with the "
            "timing. Levels drift slowly, and move to those of the healthy windows."
        ]

    def _fit_levels(self, rng: np.random.Generator) -> list[str]:
        seed = int(rng.integers(2**32))
        self.fresh_noise = FreshNoise().fit(self.X, self.y, self.context, clusters=self.clusters, seed=seed)
        choices = [
            "Windows differ most in level and noise, so half the new ones get fresh noise. Timing is kept."
        ]
        if len(self.healthy) > 1:
            self.steps.append(move := OperatingPoint(healthy=self.healthy, probability=MOVED_SHARE))
            residuals = (self.X - move.points.baseline_of(self.X)).mean(-1)
            usual = np.abs(residuals[self.y == self.context.healthy]).mean(0)
            self.severity = severity_factors(
                np.arcsinh(residuals / nonzero(usual) / 10), self.y, MIN_SEVERITY
            )
            self.severity[self.context.healthy] = HEALTHY_FACTOR
            most = max(self.severity.values()) - 1
            choices += [
                "Faults move to the operating points of the healthy windows. Set points stay flat.",
                f"Severity varies by up to {most:.0%}: as within each class, and less where two "
                "faults differ only in severity.",
            ]
        return choices


def _are_cycles(X: np.ndarray) -> bool:
    """Whether windows repeat one another's shape, which slow noise would not, and differ less in level than in it."""
    shapes = centred(X).reshape(len(X), -1).astype(np.float64)
    to_nearest = np.sort(squared_distances(shapes, shapes))[:, min(len(X) - 1, 1)]
    repeat = np.median(to_nearest) < CYCLE_MISMATCH * np.median(np.square(shapes).sum(1))
    return bool(repeat and X.mean(-1).var(0).mean() < shapes.var(0).mean())


def _timing_spread(X: np.ndarray) -> float:
    """How far events lie apart in two windows, as a share of the window, by how a wider DTW band lowers the distance.

    It is near 0 where warping explains little of the difference.
    """
    bands = np.unique(np.rint(TIMING_SHARES * X.shape[-1]).astype(int))
    costs = np.array([np.square(dtw(X, X, band=band)).mean() for band in bands])
    return float(np.trapezoid((costs - costs[-1]) / nonzero(costs[0]), bands / X.shape[-1]))

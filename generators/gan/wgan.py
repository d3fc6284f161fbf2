"""The per-cluster WGAN-GP: pre-train one on all windows, then fine-tune a copy for each cluster."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch

from generators.base import Generator, Samples, apportion, join
from generators.gan.cluster import ClusterModel
from generators.gan.codec import Encoding
from generators.gan.courses import ENOUGH_WINDOWS
from generators.gan.patches import Patches, cut_patches, mixed, side_by_side
from generators.gan.training import choose_device, new_players, train
from quality.compiled import in_threads
from quality.context import MIN_VIBRATION_LENGTH, Context, Label
from quality.errors import InputError
from quality.instruments import Instruments
from quality.progress import Progress, silent
from quality.views import channel_spread, nonzero

PRETRAINING_STEPS = 200
FINE_TUNING_STEPS = 400
PRETRAINING_PATCHES = 4096
CLUSTERS_AT_ONCE = 64
MAX_MEMBERS = 64
MEMBER_VALUES = 2**19


@dataclass(frozen=True)
class ClusterGAN(Generator):
    """One WGAN-GP per cluster, after Li et al. 2021 (ATR-GAN). docs/generate.md lists the departures.

    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.normal(size=(10, 2, 30)), np.full(10, "leak")
    >>> gan = ClusterGAN.fit(X, y, Context("process"), clusters=np.zeros(10, int), rng=rng)
    >>> gan.sample({"leak": 25}, rng).X.shape
    (25, 2, 30)
    """

    models: list[ClusterModel]
    rpm: np.ndarray
    instruments: Instruments

    @classmethod
    def fit(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        context: Context,
        *,
        clusters: np.ndarray,
        rng: np.random.Generator,
        device: str = "cpu",
        progress: Progress = silent,
    ) -> Self:
        processor = choose_device(device)
        if context.kind == "vibration" and X.shape[-1] < MIN_VIBRATION_LENGTH:
            raise InputError(
                f"vibration needs windows of {MIN_VIBRATION_LENGTH} samples or more, and these have "
                f"{X.shape[-1]}; use a longer --window, or --kind process"
            )
        models, encodings = zip(*_measure_clusters(X, y, context, clusters, rng), strict=True)
        weights = _train_clusters(list(encodings), rng, processor, progress)
        trained = [replace(model, weights=own) for model, own in zip(models, weights, strict=True)]
        return cls(trained, context.speeds(len(X)), Instruments.fit(X))

    def draw(self, label: Label, count: int, rng: np.random.Generator) -> Samples:
        models = [model for model in self.models if model.label == label]
        shares = apportion(count, np.array([model.size for model in models]), rng)
        made = join([self._draw_from(model, n, rng) for model, n in zip(models, shares, strict=True) if n])
        return made.take(rng.permutation(count))

    def _draw_from(self, model: ClusterModel, count: int, rng: np.random.Generator) -> Samples:
        X, anchors = model.draw(count, rng)
        parents = model.members[(anchors[:, None] + np.arange(len(model.members))) % len(model.members)]
        return Samples(
            self.instruments.report(X),
            np.full(count, model.label),
            self.rpm[parents[:, 0]],
            np.full(count, model.number),
            parents,
        )


def _measure_clusters(
    X: np.ndarray, y: np.ndarray, context: Context, clusters: np.ndarray, rng: np.random.Generator
) -> list[tuple[ClusterModel, Encoding]]:
    keys = sorted(set(zip(y.tolist(), clusters.tolist(), strict=True)))
    rows = [rng.permutation(np.flatnonzero((y == label) & (clusters == number))) for label, number in keys]
    most = int(np.clip(MEMBER_VALUES // X[0].size, ENOUGH_WINDOWS, MAX_MEMBERS))
    members = [own[:most] for own in rows]
    donors = _donors(X, members)

    def measure(k: int) -> tuple[ClusterModel, Encoding]:
        label, number = keys[k]
        return ClusterModel.measure(
            X,
            context.kind,
            label=label,
            number=number,
            size=len(rows[k]),
            members=members[k],
            donor=donors[k],
        )

    return in_threads(measure, range(len(keys)))


def _donors(X: np.ndarray, members: list[np.ndarray]) -> list[np.ndarray | None]:
    """For each small cluster, the rows of the large one, of any class, at the nearest operating point."""
    levels = X.mean(-1, dtype=np.float64) / nonzero(channel_spread(X)).T
    large = [rows for rows in members if len(rows) >= ENOUGH_WINDOWS]

    def nearest_to(rows: np.ndarray) -> np.ndarray | None:
        return min(
            large,
            key=lambda other: np.linalg.norm(levels[other].mean(0) - levels[rows].mean(0)),
            default=None,
        )

    return [nearest_to(rows) if len(rows) < ENOUGH_WINDOWS else None for rows in members]


def _train_clusters(
    encodings: list[Encoding], rng: np.random.Generator, device: torch.device, progress: Progress
) -> list[list[np.ndarray]]:
    share = -(-PRETRAINING_PATCHES // len(encodings))
    everything = mixed([Patches(*(p[:share].copy() for p in cut_patches(e, rng))) for e in encodings], rng)
    pretrained = train(
        new_players(everything, rng),
        everything,
        max_steps=PRETRAINING_STEPS,
        rng=rng,
        device=device,
        on_step=lambda step: progress("Pre-training", step, PRETRAINING_STEPS),
    )
    weights: list[list[np.ndarray]] = []
    batches = range(0, len(encodings), CLUSTERS_AT_ONCE)

    def report(step: int) -> None:
        done = len(weights) // CLUSTERS_AT_ONCE * FINE_TUNING_STEPS + step
        progress("Fine-tuning", done, len(batches) * FINE_TUNING_STEPS)

    for first in batches:
        patches = side_by_side([cut_patches(e, rng) for e in encodings[first : first + CLUSTERS_AT_ONCE]])
        tuned = train(
            pretrained, patches, max_steps=FINE_TUNING_STEPS, rng=rng, device=device, on_step=report
        )
        weights += [[tensor[k].numpy() for tensor in tuned.generator] for k in range(len(patches.real))]
    return weights

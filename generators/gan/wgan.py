"""The per-cluster WGAN-GP: pre-train one on all windows, then fine-tune a copy for each cluster."""

import numpy as np

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.codecs.cluster import ClusterModel, Shaper
from augment.generators.gan.networks import Layers, named, shape_noise
from augment.generators.gan.patches import cut_patches, mixed, side_by_side
from augment.generators.gan.training import new_players, train
from augment.generators.surrogates import Key, Surrogates

PRETRAINING_STEPS = 200
FINE_TUNING_STEPS = 400
CLUSTERS_AT_ONCE = 64
LOT = 32  # Unlabelled windows are measured in runs of so many, as if each were a cluster.


class ClusterGAN(Surrogates):
    """One WGAN-GP per cluster, after Li et al. 2021 (ATR-GAN). docs/methods.md lists the departures.

    >>> from augment.data.context import Context
    >>> rng = np.random.default_rng(0)
    >>> gan = ClusterGAN().fit(rng.normal(size=(10, 2, 30)), np.full(10, "leak"), Context("process"))
    >>> gan.sample({"leak": 25}, rng).X.shape
    (25, 2, 30)
    """

    takes_unlabelled = True

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        encodings, most = (
            [model.encoding for model in self.models.values()],
            self.options.steps or FINE_TUNING_STEPS,
        )
        lots = (self.unlabelled[first : first + LOT] for first in range(0, len(self.unlabelled), LOT))
        everything = mixed(
            encodings + [ClusterModel(lot, self.context.kind, None).encoding for lot in lots], rng
        )
        start = new_players(everything, rng)
        if self.options.pretrain:
            steps = min(PRETRAINING_STEPS, most)
            start = train(
                start,
                everything,
                self.options,
                steps,
                rng,
                lambda step: progress("Pre-training", step, steps),
            )
        batches, tuned = range(0, len(encodings), CLUSTERS_AT_ONCE), list[Layers]()

        def report(step: int) -> None:
            progress("Fine-tuning", len(tuned) * most + step, len(batches) * most)

        for first in batches:
            patches = side_by_side([cut_patches(e, rng) for e in encodings[first : first + CLUSTERS_AT_ONCE]])
            tuned.append(train(start, patches, self.options, most, rng, report).generator)
        return named(tuned)

    def shaper(self, key: Key) -> Shaper:
        return lambda noise, guides, anchors: shape_noise(
            self.weights, list(self.models).index(key), noise, guides
        )

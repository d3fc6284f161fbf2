"""The per-cluster WGAN-GP: pre-train one on all windows, then fine-tune a copy for each cluster."""

import numpy as np

from augment.core.progress import Progress
from augment.generators.base import Weights
from augment.generators.codecs.cluster import ClusterModel, Shaper
from augment.generators.gan.networks import Generators
from augment.generators.gan.patches import cut_patches, mixed, side_by_side
from augment.generators.gan.training import fit_gan, new_gan
from augment.generators.neural import NeuralGenerator
from augment.generators.surrogates import Key, Surrogates
from augment.nn.weights import weights_of

PRETRAINING_STEPS = 200
FINE_TUNING_STEPS = 400
CLUSTERS_AT_ONCE = 64
CHUNK = 32  # Unlabelled windows are measured in chunks of so many, as if each were a cluster.


class ClusterGAN(NeuralGenerator, Surrogates):
    """One WGAN-GP per cluster, after Li et al. 2021 (ATR-GAN). docs/methods.md lists the differences.

    >>> from augment.data.context import Context
    >>> rng = np.random.default_rng(0)
    >>> gan = ClusterGAN().fit(rng.normal(size=(10, 2, 30)), np.full(10, "leak"), Context("process"))
    >>> gan.sample({"leak": 25}, rng).X.shape
    (25, 2, 30)
    """

    takes_unlabelled = True

    def build(self, rng: np.random.Generator) -> Generators:
        guides, residuals = next(iter(self.models.values())).encoding
        generator = Generators.new(residuals.shape[1], guides.shape[1], rng)
        return Generators.joined([generator] * len(self.models))

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        encodings, options = [model.encoding for model in self.models.values()], self.options
        chunks = (self.unlabelled[first : first + CHUNK] for first in range(0, len(self.unlabelled), CHUNK))
        pool = mixed(encodings + [ClusterModel(X, self.context.kind, None).encoding for X in chunks], rng)
        start, most = new_gan(pool, rng), options.steps or FINE_TUNING_STEPS
        if options.pretrain:
            steps = min(PRETRAINING_STEPS, most)
            start = fit_gan(start, pool, options, steps, rng, lambda n: progress("Pre-training", n, steps))
        batches, tuned = range(0, len(encodings), CLUSTERS_AT_ONCE), list[Generators]()

        def report(step: int) -> None:
            progress("Fine-tuning", len(tuned) * most + step, len(batches) * most)

        for first in batches:
            patches = side_by_side([cut_patches(e, rng) for e in encodings[first : first + CLUSTERS_AT_ONCE]])
            tuned.append(fit_gan(start, patches, options, most, rng, report).generator)
        return weights_of(Generators.joined(tuned))

    def shaper(self, key: Key, rng: np.random.Generator) -> Shaper:
        which = list(self.models).index(key)
        return lambda noise, guides, anchors: self.network.shape_noise(which, noise, guides)

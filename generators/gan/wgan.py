"""The per-cluster WGAN-GP: pre-train one on all windows, then fine-tune a copy for each cluster."""

import numpy as np

from augment.core.progress import Progress
from augment.generators.base import Key, Weights
from augment.generators.codecs.neighbourhoods import GUIDES, Examples, Sampler
from augment.generators.gan.networks import Generators
from augment.generators.gan.training import Gan, fit_gan
from augment.generators.neural import NeuralGenerator
from augment.generators.surrogates import Surrogates
from augment.nn.weights import weights_of

PRETRAINING_STEPS = 1200
FINE_TUNING_STEPS = 300
CLUSTERS_AT_ONCE = 64
CHUNK = 32  # Unlabelled windows are encoded in chunks of so many, as if each were a cluster.


class ClusterGAN(Surrogates, NeuralGenerator):
    """One WGAN-GP per cluster, after Li et al. 2021 (ATR-GAN). docs/gan.md lists the differences.

    >>> from augment.data.context import Context
    >>> from augment.generators.methods import Options
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.normal(size=(10, 2, 30)), np.full(10, "leak")
    >>> gan = ClusterGAN(Options(steps=50)).fit(X, y, Context("process"))
    >>> gan.sample({"leak": 25}, rng).X.shape
    (25, 2, 30)
    """

    takes_unlabelled = True

    def build(self, rng: np.random.Generator) -> Generators:
        return Generators.joined([Generators.new(GUIDES, rng)] * len(self.codecs))

    def learn(self, rng: np.random.Generator, progress: Progress) -> Weights:
        clusters, options = list(self.examples(rng).values()), self.options
        start, most = Gan.new(GUIDES, rng), options.steps or FINE_TUNING_STEPS
        if options.pretrain:
            chunks = (
                self.unlabelled[first : first + CHUNK] for first in range(0, len(self.unlabelled), CHUNK)
            )
            pool = Examples.mixed(
                clusters + [self.codec(X, X[:0], None, rng).examples(rng) for X in chunks], rng
            )
            steps = options.steps or PRETRAINING_STEPS
            start = fit_gan(start, [pool], options, steps, rng, lambda n: progress("Pre-training", n, steps))
        batches, tuned = range(0, len(clusters), CLUSTERS_AT_ONCE), list[Generators]()

        def report(step: int) -> None:
            progress("Fine-tuning", len(tuned) * most + step, len(batches) * most)

        for first in batches:
            batch = clusters[first : first + CLUSTERS_AT_ONCE]
            tuned.append(fit_gan(start, batch, options, most, rng, report).generator)
        return weights_of(Generators.joined(tuned))

    def sampler(self, key: Key, rng: np.random.Generator) -> Sampler:
        which = list(self.codecs).index(key)
        return lambda guides, anchors: self.network.codes(which, guides, rng)

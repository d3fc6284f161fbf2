"""Each network that writes blends does so better for its training."""

import numpy as np
import pytest
from scipy import stats

from augment.data.context import Context
from augment.generators.methods import Options, generator_named
from augment.nn.weights import weights_of
from tests.machines import process

NETWORKS = ["wgan-gp", "cgan", "vae", "bigan", "diffusion"]


def distance(made, real):
    """The K-S distance between the windows' RMS, and between their levels, in the first channel."""
    return sum(
        stats.ks_2samp(view(made[:, 0], -1), view(real[:, 0], -1)).statistic for view in (np.std, np.mean)
    )


@pytest.mark.parametrize("method", NETWORKS)
def test_untrained_weights_do_clearly_worse_than_trained_ones(method, rng):
    real, unseen = process("leak", 100, rng), process("leak", 500, rng)
    data, kind = (real, np.zeros(100, int), Context("process")), generator_named(method)
    trained = kind(Options(method=method, steps=400)).fit(*data)
    untrained = kind(Options(method=method)).fit(*data, weights=weights_of(trained.build(rng)))
    better, worse = (distance(own.sample({0: 500}, rng).X, unseen) for own in (trained, untrained))
    assert better < 0.6 * worse

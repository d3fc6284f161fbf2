"""Every network fits and predicts on a real GPU."""

import numpy as np
import pytest
import torch
from torch import nn

import augment
from augment.models.regression.methods import REGRESSORS
from tests.machines import bearings, plant
from tests.nn.test_meta_device import NEURAL_DIAGNOSERS, NEURAL_GENERATORS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.mark.parametrize("method", NEURAL_DIAGNOSERS)
def test_a_diagnoser(method):
    model = augment.Diagnoser(method=method, generator=None, steps=150, device="cuda")
    model.fit(bearings(), target=bearings(seed=1), labelled_target=bearings(3, seed=2))
    assert model.score(bearings(seed=3)) > 0.6


def test_a_pretrained_network():
    first = augment.Diagnoser(method="source-only", generator=None, steps=150, device="cuda").fit(bearings())
    second = augment.Diagnoser(method="source-only", generator=None, steps=1, pretrained=first, device="cuda")
    assert second.fit(bearings(seed=1)).score(bearings(seed=2)) > 0.9


def test_your_own_module_may_be_on_the_gpu_and_its_dropout_follows_the_seed():
    module = nn.Sequential(nn.Flatten(), nn.Linear(160, 16), nn.Dropout(0.5)).cuda()
    model = augment.Diagnoser(method="source-only", generator=None, network=module, steps=20, device="cuda")
    np.testing.assert_allclose(*(model.fit(plant()).predict_proba(plant()) for _ in range(2)), atol=1e-5)


@pytest.mark.parametrize("method", REGRESSORS)
def test_a_soft_sensor(method, rng):
    X = rng.normal(size=(600, 2, 8))
    data = augment.Windows(X, value=X[:, 0, -1] - X[:, 1, -1])
    model = augment.SoftSensor(method=method, steps=200, device="cuda")
    assert model.fit(data[:300], target=data[300:], labelled_target=data[300:500]).score(data[500:]) > 0.5


@pytest.mark.parametrize("method", ["autoencoder", "dual-mgan"])
def test_a_detector(method):
    model = augment.Detector(method=method, steps=60, false_alarms=0.05, device="cuda").fit(plant(60))
    assert (model.predict(plant(seed=1, labels=("leak",))) == -1).mean() > 0.8


@pytest.mark.parametrize("machine", [bearings, plant])
@pytest.mark.parametrize("method", NEURAL_GENERATORS)
def test_a_generator(method, machine):
    more = augment.generate(machine(), method=method, per_class=14, steps=8, gate=False, device="cuda")
    assert more.synthetic.sum() >= 4

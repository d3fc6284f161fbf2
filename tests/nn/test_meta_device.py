"""Every network fits and predicts on torch's meta device, which like a GPU refuses tensors from the host."""

import math

import pytest
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

import augment
from augment.core import parallel
from augment.generators.methods import METHODS, generator_named
from augment.generators.neural import NeuralGenerator
from augment.models.diagnosis.methods import DIAGNOSERS, WITHOUT_NETWORK
from augment.models.regression.methods import REGRESSORS
from augment.nn import devices
from tests.machines import bearings, plant

pytestmark = pytest.mark.filterwarnings("ignore:.*copying from a non-meta parameter")
NEURAL_DIAGNOSERS = [*(name for name in DIAGNOSERS if name not in WITHOUT_NETWORK), "sae-lk"]
NEURAL_GENERATORS = [name for name in METHODS if issubclass(generator_named(name), NeuralGenerator)]


class LikeAGpu(TorchFunctionMode):
    """Meta tensors hold no values, so a proper way back to the host gives random ones."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        name, kwargs = getattr(function, "__name__", ""), kwargs or {}
        to_host = name in ("cpu", "item", "tolist", "__float__", "__bool__") or kwargs.get("force")
        if to_host and args[0].is_meta:
            values = (1 + torch.rand(args[0].shape) / 2) / math.prod(args[0].shape[1:])
            args = (values.to(args[0].dtype), *args[1:])
        return function(*args, **kwargs)


@pytest.fixture(autouse=True)
def on_meta_device(monkeypatch):
    monkeypatch.setattr(devices.choose_device, "__code__", (lambda name: torch.device("meta")).__code__)
    monkeypatch.setattr(torch.optim.AdamW, "step", lambda self: None)  # It has no kernel for this device.
    monkeypatch.setattr(parallel, "THREADS", 1)  # The mode below holds only in this thread.
    # Modules then come back from the device as new parameters, as they cannot from this one in place.
    monkeypatch.setattr(torch.__future__, "_overwrite_module_params_on_conversion", True)
    with LikeAGpu():
        yield


@pytest.mark.parametrize("method", NEURAL_DIAGNOSERS)
def test_a_diagnoser(method):
    model = augment.Diagnoser(method=method, generator=None, steps=3)
    model.fit(bearings(), target=bearings(seed=1), labelled_target=bearings(3, seed=2))
    assert model.predict_proba(bearings(2)).shape[1] == len(model.classes_)


def test_your_own_module_and_a_pretrained_one():
    options = {"method": "source-only", "generator": None, "steps": 2}
    module = nn.Sequential(nn.Flatten(), nn.Linear(160, 16)).to("meta")
    first = augment.Diagnoser(network=module, **options).fit(plant())
    second = augment.Diagnoser(network=module, pretrained=first, **options).fit(plant())
    assert len(second.predict(plant())) == len(plant())


@pytest.mark.parametrize("method", REGRESSORS)
def test_a_soft_sensor(method, rng):
    X = rng.normal(size=(90, 2, 8))
    data = augment.Windows(X, value=X[:, 0, -1])
    model = augment.SoftSensor(method=method, steps=3).fit(
        data[:30], target=data[30:], labelled_target=data[60:]
    )
    assert model.predict(data).shape == (90,)


@pytest.mark.parametrize("method", ["autoencoder", "dual-mgan"])
def test_a_detector(method):
    assert len(augment.Detector(method=method, steps=2).fit(plant(20)).predict(plant())) == len(plant())


@pytest.mark.parametrize("method", NEURAL_GENERATORS)
def test_a_generator(method):
    assert augment.generate(plant(), method=method, per_class=12, steps=2, gate=False).synthetic.sum() >= 2

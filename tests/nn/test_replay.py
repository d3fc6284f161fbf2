"""A CUDA graph repeats the kernels of one step. So every step must run the same ones, and read nothing back."""

from contextlib import contextmanager, nullcontext

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map

import augment
from augment.nn import devices, training
from tests.machines import bearings, plant

ROUND_TRIPS = (
    "_local_scalar_dense",
    "nonzero",
    "lift_fresh",
    "is_nonzero",
    "unique",
    "masked_select",
    "equal",
)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if "profiler" not in str(operation):
            shapes = tree_map(lambda v: tuple(v.shape) if torch.is_tensor(v) else v, (args, kwargs))
            self.calls.append((str(operation), str(shapes)))
        return operation(*args, **kwargs or {})


@pytest.fixture
def phases(monkeypatch):
    """The operations of each step that would be replayed, by phase."""
    found = []

    @contextmanager
    def recording(step, device):
        found.append([])

        def take_step(*inputs):
            with Recorder() as recorder:
                step(*inputs)
            found[-1].append(recorder.calls)

        yield take_step

    monkeypatch.setattr(training, "replaying", recording)
    return found


def check(phases):
    replayed = [steps[devices.EAGER_STEPS :] for steps in phases if len(steps) > devices.EAGER_STEPS + 1]
    assert replayed
    for first, *later in replayed:
        assert not [name for name, _ in first if name.split(".")[1] in ROUND_TRIPS]
        assert all(step == first for step in later)


@pytest.mark.parametrize(
    "options",
    [{"method": "wgan-gp"}, {"method": "cgan", "loss": "wasserstein"}, {"method": "cgan", "screen": False}],
)
def test_a_gan_step_can_be_replayed(phases, options):
    augment.generate(plant(), per_class=11, steps=6, gate=False, device="cpu", **options)
    check(phases)


@pytest.mark.parametrize("method", ["source-only", "mmd", "multilayer-mmd", "coral", "dann", "cdan", "lmmd"])
def test_a_diagnoser_step_can_be_replayed(phases, method):
    augment.Diagnoser(method=method, generator=None, steps=8, device="cpu").fit(
        bearings(), target=bearings(seed=1)
    )
    check(phases)


@needs_cuda
def test_a_graph_trains_as_eager_steps_do(monkeypatch):
    def weights():
        model = augment.Diagnoser(method="dann", generator=None, steps=20, device="cuda")
        return model.fit(plant(), target=plant(seed=1)).method_.state["weights"]["classifier.weight"]

    graphed = weights()
    monkeypatch.setattr(training, "replaying", lambda step, device: nullcontext(step))
    np.testing.assert_allclose(graphed, weights(), atol=5e-3)


@needs_cuda
@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_a_model_moves_between_devices(tmp_path, first, second):
    model = augment.Diagnoser(steps=50, device=first).fit(bearings())
    model.save(tmp_path / "model")
    moved, test = augment.Diagnoser.load(tmp_path / "model", device=second), bearings(seed=1)
    np.testing.assert_allclose(moved.predict_proba(test), model.predict_proba(test), atol=0.01)

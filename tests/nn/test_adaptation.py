"""Each adaptation loss must act on the network that is trained with it."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from augment import Diagnoser, SoftSensor
from augment.nn.adaptation import AdaptationLoss, mmd
from tests.machines import plant

SOURCE = plant(30)
TARGET = replace(SOURCE, X=plant(30, seed=1).X + np.float32([-1.5, -0.075, 0.4, 0])[:, None])


def fitted(method, strength, monkeypatch, kind=Diagnoser):
    """A method whose loss has this share of its strength, and that loss at each step."""
    forward, losses = AdaptationLoss.forward, []

    def scaled(self, batch, usual):
        loss = forward(self, batch, strength * usual)
        losses.append(loss.item())
        return loss

    with monkeypatch.context() as patch:
        patch.setattr(AdaptationLoss, "forward", scaled)
        if kind is Diagnoser:
            model = Diagnoser(method=method, steps=120, generator=None).fit(SOURCE, target=TARGET)
        else:
            model = SoftSensor(method=method, steps=120).fit(SOURCE.X, SOURCE.X[:, 0, -1], target=TARGET.X)
    return model.method_, losses


@pytest.mark.parametrize("method", ["mmd", "multilayer-mmd", "lmmd", "coral", "sae-lk"])
def test_a_discrepancy_loss_brings_the_hidden_layers_together(method, monkeypatch):
    def gap(strength):
        model, _ = fitted(method, strength, monkeypatch)
        source, target = (model.trained.layer(model.inputs(own), 1) for own in (SOURCE, TARGET))
        return mmd(source, target, torch.full((len(source),), 1 / len(source)))

    assert gap(1) < 0.5 * gap(0)


@pytest.mark.parametrize(("method", "kind"), [("dann", Diagnoser), ("cdan", Diagnoser), ("dann", SoftSensor)])
def test_an_adversarial_loss_makes_the_domains_harder_to_tell_apart(method, kind, monkeypatch):
    opposed, unopposed = (np.mean(fitted(method, k, monkeypatch, kind)[1][-40:]) for k in (1, 0))
    assert opposed > unopposed + 0.05


def test_a_soft_sensors_mmd_changes_what_it_learns(monkeypatch):
    adapted, plain = (fitted("mmd", k, monkeypatch, SoftSensor)[0].state["weights"] for k in (1, 0))
    assert not np.allclose(adapted["features.1.0.weight"], plain["features.1.0.weight"], atol=1e-3)

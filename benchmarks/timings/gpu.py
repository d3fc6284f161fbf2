"""Per-cluster GAN training: all clusters in one replayed step, beside an eager loop over them."""

from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np
import torch
from timing import best_seconds, heading, row
from timings.made_up import vibration

import augment
from augment.generators.codecs.neighbourhoods import GUIDES
from augment.generators.codecs.vibration import VibrationCodec
from augment.generators.gan import training
from augment.generators.methods import Options

CLUSTERS, STEPS = 50, 40


def clusters():
    data, rng = vibration(30 * CLUSTERS, 1, 1024, CLUSTERS + 1), np.random.default_rng(0)
    examples = [VibrationCodec(data.X[data.y == k + 1], rng).examples(rng) for k in range(CLUSTERS)]
    start = training.Gan.new(GUIDES, rng)

    def train(stacks):
        for stack in stacks:
            training.fit_gan(start, stack, Options(device="auto"), STEPS, rng, lambda step: None)

    together = best_seconds(lambda: train([examples]))
    with patch("augment.nn.training.replaying", lambda step, device: nullcontext(step)):
        in_turn = best_seconds(lambda: train([[own] for own in examples]))
    heading("Device", f"{CLUSTERS} clusters side by side, s", "In an eager loop, s", "Times faster")
    row(
        torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU",
        together,
        in_turn,
        in_turn / together,
    )


def diagnosers():
    data = vibration(400, 1, 2048, 4)
    devices = ["cpu", "cuda"][: 1 + torch.cuda.is_available()]
    print()
    heading("Diagnoser.fit, s", *devices)
    for method in ("source-only", "dann", "ensemble"):
        models = (augment.Diagnoser(method=method, device=device) for device in devices)
        target = data if method == "dann" else None
        row(f"`{method}`", *(best_seconds(partial(model.fit, data, target=target)) for model in models))


def main():
    clusters()
    diagnosers()

"""SAE-LK (Zhang et al. 2022): a sparse autoencoder, then LMMD, then K-means on the target."""

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor, nn

from augment.data.windows import Windows
from augment.models.diagnosis.base import Task
from augment.models.diagnosis.deep import Deep
from augment.models.diagnosis.features import features, fit_features
from augment.nn.devices import seeded
from augment.nn.networks import Network
from augment.nn.supervised import BATCH, STEPS
from augment.nn.training import Losses, train
from augment.quality.distances.mean_discrepancy import squared_distances
from augment.signal.spectra import nonzero

CODE = 128
SPARSITY, SPARSITY_WEIGHT = 0.1, 0.1
MEANS_ROUNDS = 10


class SaeLk(Deep):
    """Works on features, as the paper works on spectra. K-means starts from the source's class centres."""

    crops = False

    def fit(self, task: Task) -> None:
        self.state["features"] = fit_features(self.preprocessor, task.source.windows)
        F = features(self.preprocessor, self.state["features"], task.source.windows)
        self.state |= {"mean": F.mean(0), "unit": nonzero(F.std(0))}
        super().fit(task)

    def predict(self, windows: Windows) -> np.ndarray:
        codes = self.trained.layer(self.inputs(windows), 1).double().numpy()
        return softmax(-squared_distances(codes, self.state["centres"]) / self.state["scatter"], axis=-1)

    def inputs(self, windows: Windows) -> np.ndarray:
        F = features(self.preprocessor, self.state["features"], windows)
        return ((F - self.state["mean"]) / self.state["unit"])[:, None]

    def new_network(self) -> Network:
        size = len(self.state["mean"])
        encoder = nn.Sequential(nn.Flatten(), nn.Linear(size, CODE), nn.Sigmoid())
        return Network("process", (1, size), len(self.classes), encoder)

    def fit_weights(self, network: Network, task: Task) -> None:
        assert task.target is not None
        source = np.concatenate([self.inputs(own.windows) for own in task.known])
        target = self.inputs(task.target)
        self._pretrain(network, np.concatenate([source, target]), task)
        self.run(network, task, task.known, "lmmd")
        y = np.concatenate([own.y for own in task.known])
        known, unknown = (network.layer(X, 1).double().numpy() for X in (source, target))
        centres = np.array([known[y == k].mean(0) for k in range(len(self.classes))])
        scatter = float(np.square(known - centres[y]).sum(1).mean()) + 1e-9
        self.state |= {"centres": anchored_means(unknown, centres), "scatter": scatter}

    def _pretrain(self, network: Network, X: np.ndarray, task: Task) -> None:
        with seeded(task.rng):
            encoder, decoder = network.features[0], nn.Linear(CODE, X.shape[-1])
        autoencoder = nn.ModuleList([encoder, decoder]).to(network.device)

        def losses(batch: Tensor) -> Losses:
            codes = encoder(batch)
            error = (decoder(codes) - batch[:, 0]).square().mean()
            yield autoencoder, error + SPARSITY_WEIGHT * sparsity(codes)

        batches = (task.rng.choice(X, BATCH) for _ in range((task.steps or STEPS) // 2))
        train({autoencoder: 3e-3}, losses, ([torch.from_numpy(own).to(network.device)] for own in batches))


def sparsity(codes: Tensor) -> Tensor:
    """The mean divergence of the units' activity from the wanted share."""
    active = codes.mean(0).clamp(1e-6, 1 - 1e-6)
    idle = 1 - SPARSITY
    return (SPARSITY * (SPARSITY / active).log() + idle * (idle / (1 - active)).log()).mean()


def anchored_means(points: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """K-means in which each start weighs as much as an even share, so that an absent class stays put."""
    centres, anchor = starts, len(points) / len(starts)
    for _ in range(MEANS_ROUNDS):
        members = np.eye(len(starts))[squared_distances(points, centres).argmin(1)]
        centres = (members.T @ points + anchor * starts) / (members.sum(0)[:, None] + anchor)
    return centres

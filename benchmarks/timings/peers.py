"""Each feature beside the fastest library that has it. Both sides get the same windows, and nothing is vetted."""

import warnings
from dataclasses import replace
from functools import partial

import numpy as np
import skada
import skada.deep
import tsaug
from aeon.clustering.averaging import elastic_barycenter_average
from imblearn import over_sampling
from sklearn.linear_model import LogisticRegression
from timing import best_seconds, heading, row
from timings.made_up import process, vibration
from torch import nn
from tslearn.barycenters import dtw_barycenter_averaging

import augment
from augment import transforms
from augment.generators.barycentre import ROUNDS
from augment.generators.oversampling import WARPING_BAND
from augment.nn.supervised import BATCH

STEPS = 100


def transforming():
    pairs = {"TimeWarp": tsaug.TimeWarp(), "Noise": tsaug.AddNoise(), "Drift": tsaug.Drift()}
    for name, theirs in pairs.items():
        for data in (process(64, 52, 64, 2), vibration(4096, 1, 1024, 2), vibration(16, 1, 65_536, 2)):
            ours, frames = getattr(transforms, name)(), np.ascontiguousarray(data.X.swapaxes(1, 2))
            yield name, data, partial(ours, data.X), {"tsaug": partial(theirs.augment, frames)}


def oversampling():
    """imbalanced-learn's ADASYN refuses classes that lie apart, so the labels are shuffled."""
    for method, sampler in {"smote": over_sampling.SMOTE(), "adasyn": over_sampling.ADASYN()}.items():
        for data in (vibration(90, 1, 2000, 4), vibration(6000, 1, 1024, 4), vibration(60, 1, 65_536, 2)):
            data = replace(data, y=np.random.default_rng(0).permutation(data.y))
            level = int((data.y == data.healthy).sum())
            ours = partial(augment.generate, data, method=method, per_class=level, gate=False, align=False)
            theirs = partial(sampler.fit_resample, data.X.reshape(len(data), -1), data.y)
            yield method, data, ours, {"imbalanced-learn": theirs}


def averaging():
    data, count = vibration(30, 1, 1024, 2), 30
    three = data.X[:3].astype(float)
    band = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": WARPING_BAND}
    peers = {
        "tslearn": partial(
            dtw_barycenter_averaging, three.swapaxes(1, 2), max_iter=ROUNDS, metric_params=band
        ),
        "aeon": partial(elastic_barycenter_average, three, max_iters=ROUNDS, window=WARPING_BAND / 1024),
    }
    ours = partial(augment.generate, data, method="dba", per_class=count, gate=False)
    yield (
        "dba",
        data,
        ours,
        {name: lambda one=one: [one() for _ in range(count)] for name, one in peers.items()},
    )


def adapting():
    for count in (120, 1200):
        source, target = (vibration(count, 1, 1024, 4, seed) for seed in (0, 1))
        ours = augment.Diagnoser(method="tca", generator=None)
        yield (
            "tca",
            source,
            partial(ours.fit, source, target=target),
            {"skada": partial(_tca, source, target)},
        )
    for method, theirs in {
        "dann": partial(skada.deep.DANN, num_features=64),
        "coral": skada.deep.DeepCoral,
        "mmd": skada.deep.DAN,
    }.items():
        ours = augment.Diagnoser(method=method, generator=None, steps=STEPS)
        peer = partial(_deep, theirs, source, target)
        yield f"{method}, {STEPS} steps", source, partial(ours.fit, source, target=target), {"skada": peer}


def adversarial():
    """The textbook GAN gets a fifteenth of the steps that it needs, and ours all of its own."""
    data = vibration(30, 1, 1024, 2)[-10:]
    by = partial(augment.generate, data, per_class=210, gate=False)
    peers = {f"textbook GAN, {STEPS} steps": partial(by, method="waveform-wgan-gp", steps=STEPS)}
    yield "wgan-gp", data, partial(by, method="wgan-gp"), peers


def _domains(source, target):
    """skada marks the target by a negative domain, and its labels by -1."""
    X, y = np.concatenate([source.X, target.X]), np.r_[source.y, np.full(len(target), -1)]
    return X, y, np.where(y < 0, -1, 1)


def _tca(source, target):
    X, y, domains = _domains(source, target)
    spectra = np.log(np.abs(np.fft.rfft(X[:, 0])) + 1e-6)
    adapter = skada.TransferComponentAnalysisAdapter(kernel="linear", n_components=32)
    skada.make_da_pipeline(adapter, LogisticRegression()).fit(spectra, y, sample_domain=domains)


def _deep(method, source, target):
    """The layers of our own network, written plainly, with batches of the same size."""
    layers, width = [], 1
    for outputs, kernel, stride in ((24, 64, 8), (32, 5, 1), (48, 5, 1), (64, 3, 1)):
        convolution = nn.Conv1d(width, outputs, kernel, stride, kernel // 2, bias=False)
        layers, width = [*layers, convolution, nn.BatchNorm1d(outputs), nn.MaxPool1d(2), nn.ReLU()], outputs
    features = nn.Sequential(*layers, nn.AdaptiveAvgPool1d(1), nn.Flatten(), nn.Linear(64, 64), nn.ReLU())
    epochs = STEPS * BATCH // len(source)
    model = method(
        _Classifier(features), "features", batch_size=BATCH, max_epochs=epochs, train_split=None, verbose=0
    )
    X, y, domains = _domains(source, target)
    model.fit(X, y, sample_domain=domains)


class _Classifier(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.features, self.head = features, nn.Linear(64, 4)

    def forward(self, X, sample_weight=None):
        return self.head(self.features(X))


def main():
    warnings.simplefilter("ignore")
    heading("Feature", "Windows x channels x length", "Ours, ms", "Fastest peer", "Its ms", "Times faster")
    for contests in (transforming, oversampling, averaging, adapting, adversarial):
        for name, data, ours, peers in contests():
            mine, theirs = best_seconds(ours), {peer: best_seconds(call) for peer, call in peers.items()}
            fastest, shape = min(theirs, key=theirs.get), " x ".join(f"{size:,}" for size in data.X.shape)
            row(name, shape, 1e3 * mine, fastest, 1e3 * theirs[fastest], theirs[fastest] / mine)

"""The maths of the latent generators, and what sets each apart."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from scipy import stats

import augment
from augment import InputError
from augment.core.progress import silent
from augment.data.context import Context
from augment.generators.latent import angular_fields, graph
from augment.generators.latent.bigan import BidirectionalGAN
from augment.generators.latent.decoder import SIZE
from augment.generators.latent.diffusion import ANGLES, flow, noised
from augment.generators.latent.interpolation import attended_factors
from augment.generators.latent.vae import divergence
from augment.generators.methods import Options, generator_named
from tests.machines import bearings, plant, vibration

WRITERS = ["vae", "bigan", "diffusion"]
NETWORKS = [*WRITERS, "bigan-mixture", "graph-gan", "gaf", "latent-smote", "rare-normals"]


def fitted(method, X, y=None, kind="process", weights=None, **options):
    y = np.full(len(X), "normal") if y is None else y
    generator = generator_named(method)(Options(method=method, **options))
    return generator.fit(X, y, Context(kind, healthy="normal"), weights=weights)


def drawn(generator, count=40, label="normal", seed=0):
    return generator.sample({label: count}, np.random.default_rng(seed))


def fitted_to_codes(method, real, rng):
    """A generator whose network has learned these codes, and guides that say nothing."""
    generator = fitted(method, rng.normal(size=(10, 1, 8)), pretrain=False, steps=1)
    generator.options, generator.network = Options(method=method, pretrain=False), generator.build(rng)
    given = np.zeros((len(real), generator.conditions))
    generator.fit_codes(generator.network, [real, given], rng, silent)
    return generator, given


def levels(points, rng):
    """Windows whose channels stand at these (n, channels) levels."""
    return points[..., None] + rng.normal(0, 0.01, (*points.shape, 8))


@pytest.mark.parametrize("method", [*NETWORKS, "sparse-filling"])
def test_a_pickled_copy_gives_the_same_windows_in_threads(method):
    data, state = bearings(4), torch.get_rng_state()
    generator = fitted(method, data.X, data.y, "vibration", steps=2)
    copy = pickle.loads(pickle.dumps(generator))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda seed: drawn(copy, 3, seed=seed).X, range(4)))
    np.testing.assert_array_equal(together, [drawn(generator, 3, seed=seed).X for seed in range(4)])
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.parametrize("method", NETWORKS)
def test_steps_and_device_are_honoured(method, monkeypatch):
    data, reports = plant(labels=("normal",)), []
    options = {"method": method, "per_class": 11, "steps": 3, "gate": False}
    augment.generate(data, progress=lambda *report: reports.append(report), **options)
    assert {done for stage, done, _ in reports if "vetting" not in stage} == {1, 2, 3}
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="no CUDA GPU"):
        augment.generate(data, device="cuda", **options)


@pytest.mark.parametrize("method", ["latent-smote", "rare-normals", "gaf"])
def test_nothing_varies_without_the_decoder(method, rng):
    X = rng.normal(size=(30, 2, 16))
    trained = fitted(method, X, steps=5)
    silenced = fitted(method, X, weights={name: 0 * weight for name, weight in trained.weights.items()})

    def spread_of_siblings(generator):
        made = drawn(generator, 90)
        return made.X[made.parents[:, 0] == np.bincount(made.parents[:, 0]).argmax()].std(0).mean()

    assert spread_of_siblings(silenced) < 1e-3 * spread_of_siblings(trained)


@pytest.mark.parametrize("method", WRITERS)
def test_gaussian_noise_is_decoded_into_codes_that_are_not_gaussian(method, rng):
    generator, given = fitted_to_codes(method, rng.exponential(size=(2000, 1)).repeat(SIZE, 1) - 1, rng)
    made = generator.codes(given, rng)
    assert stats.skew(made).min() > 1
    assert np.corrcoef(made.T).min() > 0.9


def test_the_divergence_agrees_with_torch():
    mean, spread = torch.tensor([[0.0, 1.5, -2]]), torch.tensor([[1.0, 0.2, 3]])
    expected = torch.distributions.kl_divergence(
        *map(torch.distributions.Normal, (mean, 0), (spread, 1), strict=True)
    )
    torch.testing.assert_close(divergence(mean, spread), expected.sum(-1))


def test_the_velocity_is_the_slope_of_the_noised_code(rng):
    clean, noise, angles = torch.from_numpy(rng.random((3, 5, 1)))
    before, after = (noised(clean, noise, angles + step)[0] for step in (-1e-5, 1e-5))
    torch.testing.assert_close(noised(clean, noise, angles)[1], (after - before) / 2e-5)


def test_the_flow_of_an_exact_velocity_turns_noise_into_the_data():
    def velocity_of_gaussian(noisy, angle, variance=4):
        cos, sin = np.cos(angle), np.sin(angle)
        return noisy * cos * sin * (1 - variance) / (variance * cos**2 + sin**2)

    assert flow(velocity_of_gaussian, np.ones(1), ANGLES[::-1]) == pytest.approx(2, rel=0.05)


def test_the_bigans_encoder_turns_skewed_codes_back_into_noise(rng):
    real = rng.exponential(size=(2000, SIZE)) - 1
    bigan, given = fitted_to_codes("bigan", real, rng)
    noise = bigan.network.encoder.predict(real, given)
    assert np.abs(stats.skew(noise)).mean() < 1  # The codes' is 2.
    assert (bigan.decode(noise, given) - real).std() < 0.5


def test_attention_avoids_healthy_codes_and_is_even_without_them(rng):
    own, healthy = np.array([[-3.0, 0], [3, 0]]), rng.normal(0, 0.5, (50, 2))
    ends = np.tile(own, (500, 1, 1))
    across = attended_factors(ends, own, healthy, rng)
    assert np.abs(across - 0.5).min() > 0.25
    assert np.mean(across > 0.5) == pytest.approx(0.5, abs=0.1)
    assert stats.kstest(attended_factors(ends, own, healthy + 100, rng), "uniform").pvalue > 0.01


def test_latent_smote_keeps_out_of_a_healthy_cloud_that_smote_crosses(rng):
    faults = np.array([[-5.0, 0], [-5, 1], [5, 0], [5, 1]])
    X, y = levels(np.r_[rng.normal(size=(60, 2)), faults], rng), np.repeat(["normal", "fault"], [60, 4])
    plain, latent = (
        np.mean(np.abs(drawn(fitted(method, X, y, steps=200), 300, "fault").X[:, 0].mean(-1)) < 2)
        for method in ("smote", "latent-smote")
    )
    assert latent < plain / 3


def test_latent_smote_blends_the_spectra_of_vibration(rng):
    X = np.concatenate([vibration("normal", 1, rng, resonance_hz=hz) for hz in (1500, 4000)])
    made = drawn(fitted("latent-smote", X, kind="vibration", steps=100), 200)
    own = made.take(made.parents[:, 0] == 0)

    def upper_share(X):
        power = np.square(np.abs(np.fft.rfft(X[:, 0])))
        return power[:, 256:].sum(-1) / power.sum(-1)

    assert stats.spearmanr(own.changes["blend"], upper_share(own.X)).statistic > 0.9


def test_sparse_filling_fills_the_sparse_region(rng):
    points = np.r_[rng.normal(0, 0.1, (30, 2)), rng.normal(10, 2, (10, 2))]
    made = drawn(fitted("sparse-filling", levels(points, rng)), 100)
    assert (made.parents[:, 0] >= 30).all()
    moves = np.linalg.norm(made.X.mean(-1) - points[made.parents[:, 0]], axis=1)
    assert 0.3 < np.median(moves) < 2


def test_rare_normals_lie_at_the_edge_of_a_standard_normal_code(rng):
    points = rng.normal(size=(200, 8))
    generator = fitted("rare-normals", levels(points, rng))
    codes = generator.codes()
    assert np.abs(codes.mean(0)).max() < 0.3
    assert np.abs(codes.std(0) - 1).max() < 0.3
    rarity = np.linalg.norm(drawn(generator, 200).X.mean(-1), axis=1)
    assert np.median(rarity) > np.quantile(np.linalg.norm(points, axis=1), 0.75)


def test_rare_normals_learn_from_healthy_windows_and_add_only_those():
    data = plant()
    generator = fitted("rare-normals", data.X, data.y, steps=5)
    assert generator.labels == ["normal"]
    assert (data.y[drawn(generator).parents] == "normal").all()
    with pytest.raises(InputError, match="healthy windows only"):
        drawn(generator, label="leak")


def test_generate_adds_rare_normals_and_leaves_the_faults_as_they_are():
    data = plant()
    for per_class, added in ((None, 1), (15, 5)):
        more = augment.generate(data, method="rare-normals", per_class=per_class, steps=5)
        assert more.y[more.synthetic].tolist() == ["normal"] * added


def test_rare_normals_take_a_lone_class_as_healthy_and_never_guess_among_several():
    options = {"method": "rare-normals", "per_class": 15, "steps": 5}
    assert len(augment.generate(augment.Windows(plant().X[:10], ["ok"] * 10), **options)) == 15
    with pytest.raises(InputError, match="`healthy_label`"):
        augment.generate(plant(labels=("leak", "hot")), **options)


def test_the_mixture_draws_from_where_the_real_codes_fell_and_needs_few_components(rng):
    generator = fitted("bigan-mixture", rng.normal(size=(10, 1, 8)), pretrain=False, steps=1)
    real = rng.choice([-3.0, 3.0], (600, 1)) + rng.normal(0, 0.1, (600, SIZE))
    given = np.eye(generator.conditions)[[-1] * len(real)]
    generator.options, generator.network = Options(pretrain=False, steps=60), generator.build(rng)
    generator.fit_codes(generator.network, [real, given], rng, silent)
    by_mixture, by_prior = generator.codes(given, rng), BidirectionalGAN.codes(generator, given, rng)
    assert np.mean(np.abs(by_mixture.mean(1)) < 1.5) < 0.02
    assert np.mean(np.abs(by_prior.mean(1)) < 1.5) > 0.3
    assert (generator.network.shares.sum(1) > 10).sum() <= 4


def test_the_graph_has_direct_associations_only(rng):
    first = rng.normal(size=2000)
    second = first + rng.normal(size=2000)
    points = np.c_[first, second, second + rng.normal(size=2000), rng.normal(size=2000)]
    assert np.argwhere(np.triu(graph.association_graph(points)[1])).tolist() == [[0, 1], [1, 2]]


def test_a_fault_is_written_with_the_associations_of_healthy_windows(rng, monkeypatch):
    X, y = rng.normal(size=(44, 3, 16)), np.repeat(["normal", "leak"], [40, 4])
    X[:40, 1] = X[:40, 0] + 0.3 * X[:40, 1]

    def written_correlation():
        network = fitted("graph-gan", X, y, steps=500).network
        return np.corrcoef(network.predict(rng.normal(size=(500, 3)), np.tile([1, 0], (500, 1))).T)[0, 1]

    assert written_correlation() > 0.7
    monkeypatch.setattr(graph, "GRAPH_WEIGHT", 0)
    assert written_correlation() < 0.5


def test_the_style_gan_learns_the_fields_and_interpolates_between_their_series(rng):
    slopes = rng.uniform(0.5, 1, (40, 1, 1)) * np.linspace(0, 1, 12)
    generator = fitted("gaf", slopes, steps=300)
    styles = generator.network["mapping"].predict(rng.normal(size=(200, angular_fields.STYLE)))
    assert np.abs(generator.series_at(styles).mean(0) - generator.series.mean((0, 1))).max() < 0.15
    made = drawn(generator, 200)
    first, second = slopes[made.parents[:, :2].T]
    expected = made.changes["blend"][:, None, None] * (second - first)
    assert np.corrcoef((made.X - first).ravel(), expected.ravel())[0, 1] > 0.8

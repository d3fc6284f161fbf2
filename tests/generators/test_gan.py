import numpy as np
import pytest
import torch
from scipy import stats

from augment.data.context import Context
from augment.generators.codecs.neighbourhoods import NEIGHBOURS, Examples
from augment.generators.gan import training
from augment.generators.gan.losses import Screen, slopes_between
from augment.generators.gan.waveform import WaveformGAN
from augment.generators.gan.wgan import ClusterGAN
from augment.generators.methods import Options
from augment.quality.distances import trh
from tests.machines import ORDERS, RPM, bearings, envelope_peak_hz, plant, process, spectral_peak_hz


def fit(X, y, kind, clusters=None, **options):
    return ClusterGAN(Options(**options)).fit(X, y, Context(kind), clusters=clusters)


def train(clusters, rng, options=None, steps=400):
    """Train a GAN on each cluster's codes, with guides that say nothing. Return the codes that each makes."""
    guides, curves = np.zeros((1024, 1), np.float32), np.ones((1024, NEIGHBOURS, 2), np.float32)
    examples = [Examples(codes.astype(np.float32), guides, curves, np.zeros(1024)) for codes in clusters]
    gan = training.fit_gan(
        training.Gan.new(1, rng), examples, options or Options(), steps, rng, lambda _: None
    )
    return [gan.generator.codes(which, guides, rng) for which in range(len(clusters))]


def skewed_codes(rng):
    return (rng.exponential(size=(1024, 1)) - 1).repeat(NEIGHBOURS, 1)


def test_each_cluster_learns_its_own_distribution(rng):
    made = train([skewed_codes(rng), -skewed_codes(rng)], rng)
    assert stats.skew(made[0], None) > 1
    assert stats.skew(made[1], None) < -1


@pytest.mark.parametrize("loss", ["standard", "wasserstein"])
def test_the_other_losses_learn_too(rng, loss):
    assert stats.skew(train([skewed_codes(rng)], rng, Options(method="cgan", loss=loss), 1000)[0], None) > 0.5


def test_each_cluster_draws_through_its_own_generator(rng):
    X, y = rng.normal(size=(20, 1, 32)), np.repeat([0, 1], 10)
    weights = fit(X, y, "process", steps=1).weights
    weights["layers.5"][0] += 10
    gan = ClusterGAN().fit(X, y, Context("process"), weights=weights)
    assert gan.sample({0: 30}, rng).X.std() > 3 * gan.sample({1: 30}, rng).X.std()


def test_unlabelled_windows_join_the_pre_training(rng):
    X, more = rng.normal(size=(2, 10, 1, 32))
    alone, helped = (
        ClusterGAN(Options(steps=3)).fit(X, np.zeros(10), Context("process"), unlabelled=own).weights
        for own in (None, more)
    )
    assert not np.allclose(alone["layers.0"], helped["layers.0"])


def test_the_waveform_gan_learns_each_class_its_own_shape(rng):
    shapes = np.array([np.linspace(-1, 1, 16), np.linspace(1, -1, 16)])
    X = shapes.repeat(8, 0)[:, None] + rng.normal(0, 0.05, (16, 1, 16))
    gan = WaveformGAN(Options(steps=25)).fit(X, np.repeat([0, 1], 8), Context("process"))
    for label, shape in enumerate(shapes):
        assert np.corrcoef(gan.sample({label: 20}, rng).X.mean((0, 1)), shape)[0, 1] > 0.5


def test_a_critic_without_slope_gives_no_nan():
    weight, (real, fake) = torch.zeros(2, requires_grad=True), torch.randn(2, 1, 5, 4, 2)
    (
        slopes_between(lambda X: (X @ weight).sum(-1), real, fake, torch.rand(1, 5, 1, 1)) - 1
    ).square().sum().backward()
    assert weight.grad.isfinite().all()


def test_the_penalty_takes_its_norm_over_channels_and_time():
    slopes = slopes_between(lambda X: X.sum((2, 3)), *torch.randn(2, 1, 5, 4, 2), torch.rand(1, 5, 1, 1))
    np.testing.assert_allclose(slopes.detach(), np.full((1, 5), 8**0.5))


def test_the_screen_hides_wild_samples_but_never_all(rng):
    real, fake = torch.from_numpy(rng.standard_normal((2, 1, 64, 8), np.float32))
    curves = torch.eye(8).expand(1, 64, 8, 8)
    fake[:, :5] += 30
    seen = Screen(real, curves)(fake, real, curves)[0]
    assert not seen[:5].any()
    assert seen[5:].float().mean() > 0.9
    assert Screen(real, curves)(fake + 99, real, curves).sum() == 32


def test_vibration_keeps_its_fault_frequency_resonance_and_sharpness(rng):
    data = bearings(labels=("inner", "outer"))
    gan = fit(data.X, data.y, "vibration", steps=200)
    for label in ("inner", "outer"):
        real, made = data.X[data.y == label], gan.sample({label: 40}, rng).X
        assert envelope_peak_hz(made) == pytest.approx(ORDERS[label] * RPM / 60, rel=0.01)
        assert spectral_peak_hz(made) == pytest.approx(spectral_peak_hz(real), rel=0.01)
        assert stats.kurtosis(made, None) == pytest.approx(stats.kurtosis(real, None), rel=0.15)
        assert np.abs(np.corrcoef(np.r_[real, made][:, 0]) - np.eye(50))[:10].max() < 0.8


@pytest.mark.usefixtures("brief_training")
class TestAroundTheNetworks:
    def test_process_windows_keep_level_trend_and_relations(self, rng):
        data = plant()
        real, made = data.X[data.y == "hot"], fit(data.X, data.y, "process").sample({"hot": 100}, rng).X
        assert made[:, 0].mean() == pytest.approx(real[:, 0].mean(), abs=0.3)
        assert (made[:, 2, -5:] - made[:, 2, :5]).mean() == pytest.approx(1.8, abs=0.3)
        assert np.corrcoef(made[:, 0].ravel(), made[:, 1].ravel())[0, 1] > 0.98

    def test_clusters_are_not_blended(self, rng):
        X = np.r_[process("leak", 8, rng), process("leak", 4, rng, load=2)]
        made = fit(X, np.zeros(12, int), "process", np.repeat([0, 1], [8, 4])).sample({0: 30}, rng)
        assert np.bincount(made.cluster).tolist() == [20, 10]
        np.testing.assert_allclose(made.X[:, 0].mean(-1), 194 + 60 * made.cluster, atol=3)

    @pytest.mark.parametrize(
        ("kind", "length"), [("vibration", 64), ("vibration", 1009), ("process", 4), ("process", 333)]
    )
    @pytest.mark.parametrize("count", [1, 5])
    def test_any_length_and_a_dead_channel(self, rng, kind, length, count):
        X = rng.normal(size=(count, 3, length)).astype(np.float32)
        X[:, 1] = 2.5
        made = fit(X, np.zeros(count, int), kind).sample({0: 3}, rng).X
        assert made.shape == (3, 3, length)
        assert np.isfinite(made).all()
        assert (made[:, 1] == 2.5).all()

    @pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
    def test_a_generator_trained_on_cuda_samples_on_the_cpu(self, rng):
        data = bearings(labels=("inner",))
        made = fit(data.X, data.y, "vibration", device="cuda").sample({"inner": 20}, rng).X
        assert envelope_peak_hz(made) == pytest.approx(ORDERS["inner"] * RPM / 60, rel=0.01)


def test_the_screen_measures_trh(rng):
    (real, fake), curves = (
        rng.standard_normal((2, 1, 5, 3), np.float32),
        rng.standard_normal((3, 8), np.float32),
    )
    between = trh((fake[0] @ curves)[:, None], (real[0] @ curves)[:, None])
    expected = [min(between[k, k - 1], between[k, k - 2]) for k in range(5)]
    real, fake, curves = torch.tensor(real), torch.tensor(fake), torch.tensor(curves).expand(1, 5, 3, 8)
    np.testing.assert_allclose(Screen(real, curves).distances(fake, real, curves)[0], expected, rtol=1e-5)

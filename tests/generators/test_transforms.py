import numpy as np
import pytest
import torch
from scipy import stats

from augment import InputError
from augment import transforms as t
from augment.generators.transforms.gramian import series_of
from tests.machines import (
    ORDERS,
    RPM,
    envelope_peak_hz,
    process,
    spectral_peak_hz,
    vibration,
)

INNER_HZ = ORDERS["inner"] * RPM / 60
RAMP = np.tile(np.arange(200.0), (30, 1))


def every_transform():
    healthy = vibration("normal", 5, np.random.default_rng(1))
    needs = {"Background", "Severity", "OperatingPoint"}
    return [
        getattr(t, name)(**{"healthy": healthy} if name in needs else {})
        for name in t.__all__
        if name not in ("Compose", "GramianAngularField")
    ]


@pytest.mark.parametrize(
    "device",
    [
        "cpu",
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
        ),
    ],
)
@pytest.mark.parametrize("transform", every_transform(), ids=lambda transform: type(transform).__name__)
def test_tensors_give_what_arrays_give_and_the_input_is_untouched(rng, transform, device):
    X = vibration("inner", 4, rng).astype(float)
    before, made = X.copy(), transform(X, seed=1)
    np.testing.assert_array_equal(X, before)
    assert np.abs(made - X).max() > 1e-3
    np.testing.assert_allclose(transform(torch.tensor(X, device=device), seed=1).cpu(), made, atol=1e-6)


def test_a_module_follows_torch_seed_mode_and_dtype():
    layer, batch = t.Compose(t.TimeWarp(), t.Noise()).module(), torch.randn(3, 2, 50).half()
    torch.manual_seed(0)
    first, second = layer(batch), layer(batch)
    torch.manual_seed(0)
    assert torch.equal(layer(batch), first)
    assert first.dtype == torch.half
    assert not torch.equal(first, second)
    assert layer.eval()(batch) is batch


def test_probability_chooses_windows_and_the_record_says_which(rng):
    X, changes = t.Scaling(probability=0.3).change(np.tile(RAMP, (10, 1))[:, None], rng)
    assert (np.isnan(changes["scale"]) == (X[:, 0] == RAMP[0]).all(1)).all()
    assert np.isnan(changes["scale"]).mean() == pytest.approx(0.7, abs=0.08)


@pytest.mark.parametrize("exponent", [0, 1, 2])
def test_noise_has_its_snr_and_colour(rng, exponent):
    X = 100 + rng.normal(size=(50, 2, 1024)) * [[1], [30]]
    noise = t.Noise(min_snr_db=12, max_snr_db=12, exponent=exponent)(X, rng) - X
    np.testing.assert_allclose(20 * np.log10(X.std((0, 2)) / noise.std((0, 2))), 12, atol=0.2)
    assert exponent or stats.normaltest(noise[:, 0] / noise[:, 0].std(-1, keepdims=True), None).pvalue > 0.001
    power = np.square(np.abs(np.fft.rfft(noise[:, 0]))).mean(0)[1:-1]
    assert np.polyfit(np.log(np.arange(1, 512)), np.log(power), 1)[0] == pytest.approx(-exponent, abs=0.05)


def test_scaling_and_magnitude_warp_act_on_the_swing_alone(rng):
    X = 50 + np.tile([1.0, -1.0], (200, 100))
    np.testing.assert_allclose(t.Scaling(min_factor=2, max_factor=2)(X), 50 + 2 * (X - 50))
    log_gain = np.log((t.MagnitudeWarp(max_spread=0.2)(X, rng) - 50) / (X - 50))
    assert 0.1 < log_gain.std() < 0.2
    assert np.abs(np.diff(log_gain)).max() < 0.03


def test_drift_is_slow_and_bounded(rng):
    wander = t.Drift(max_share=0.3)(RAMP, rng) - RAMP
    assert 0.2 < wander.std(-1).max() / RAMP.std() <= 0.301
    assert np.abs(np.diff(wander)).max() < 0.1 * wander.std(-1).max()


@pytest.mark.parametrize("transform", [t.TimeWarp(), t.WindowWarp(), t.TickEditing(share=0.05)])
def test_warps_keep_order_and_both_ends(rng, transform):
    times = transform(RAMP, rng)
    assert (np.diff(times) >= 0).all()
    np.testing.assert_allclose(times[:, [0, -1]], RAMP[:, [0, -1]], atol=1e-9)


def test_window_warp_changes_one_stretch_and_ticks_are_means_of_neighbours(rng):
    pace = np.diff(t.WindowWarp(share=0.1)(RAMP, rng))
    assert set((~np.isclose(pace, np.median(pace, 1, keepdims=True))).sum(1)) <= {20, 21}
    assert ((t.TickEditing(share=0.05)(RAMP, rng) % 1 == 0.5).sum(1) == 10).all()


def test_shift_delays_by_what_it_records(rng):
    X, changes = t.Shift().change(RAMP[:, None], rng)
    np.testing.assert_allclose(100 - X[:, 0, 100], 200 * changes["shift"])


@pytest.mark.parametrize("kind", [t.Stretch, t.Retuning])
def test_stretching_moves_impacts_and_resonance_alike(rng, kind):
    X = vibration("inner", 20, rng)
    made = kind(min_ratio=1.2, max_ratio=1.2)(X)
    assert envelope_peak_hz(made) == pytest.approx(INNER_HZ / 1.2, rel=0.01)
    assert spectral_peak_hz(made) == pytest.approx(spectral_peak_hz(X) / 1.2, rel=0.02)


@pytest.mark.parametrize("ratio", [0.6, 1.0, 1.4])
def test_a_speed_change_moves_impacts_and_leaves_resonances(rng, ratio):
    X = vibration("inner", 30, rng)
    made = t.SpeedChange(min_ratio=ratio, max_ratio=ratio)(X, rng)
    assert envelope_peak_hz(made) == pytest.approx(ratio * INNER_HZ, rel=0.01)
    assert spectral_peak_hz(made) == pytest.approx(spectral_peak_hz(X), rel=0.03)


def test_a_phase_shift_keeps_the_beat_across_its_seam(rng):
    X = np.zeros((20, 1024))
    X[:, ::75] = 1
    made = t.PhaseShift()(X, rng)
    assert {gap for window in made for gap in np.diff(np.flatnonzero(window))} == {75}
    assert len(set(made.argmax(1))) > 10


def test_a_path_change_alters_the_spectrum_by_its_size_and_not_the_impacts(rng):
    white = rng.normal(size=(1, 2**16))
    bands = [
        np.square(np.abs(np.fft.rfft(X)[0, 1:])).reshape(256, -1).mean(1)
        for X in (white, t.PathChange(min_rms_db=4, max_rms_db=4)(white, rng))
    ]
    assert np.std(10 * np.log10(bands[1] / bands[0])) == pytest.approx(4, rel=0.25)
    assert envelope_peak_hz(t.PathChange()(vibration("inner", 20, rng), rng)) == pytest.approx(
        INNER_HZ, rel=0.01
    )


def test_background_is_a_real_healthy_window_at_its_snr(rng):
    X, healthy = vibration("inner", 3, rng), vibration("normal", 1, rng)
    added = t.Background(healthy=healthy, min_snr_db=6, max_snr_db=6)(X) - X
    assert np.corrcoef(added[0, 0], healthy[0, 0])[0, 1] > 0.9999
    np.testing.assert_allclose(added.std(-1) / X.std(-1), 0.501, atol=0.002)


def two_operating_points(rng):
    healthy = np.r_[process("normal", 12, rng), process("normal", 12, rng, load=2)]
    healthy[12:, 3] = 80
    return healthy


def test_severity_is_measured_from_the_nearest_operating_point_and_spares_set_points(rng):
    leak = process("leak", 20, rng, load=2)
    leak[:, 3] = 78
    made = t.Severity(healthy=two_operating_points(rng), min_factor=2, max_factor=2)(leak)
    assert made[:, 0].mean() == pytest.approx(260 - 12, abs=1)
    assert (made[:, 3] == 78).all()


def test_a_fault_moves_whole_to_another_operating_point(rng):
    made = t.OperatingPoint(healthy=two_operating_points(rng))(process("leak", 40, rng), rng)
    assert set(made[:, 3].ravel()) == {50, 80}
    np.testing.assert_allclose(made[:, 0].mean(-1), np.where(made[:, 3, 0] == 80, 254, 194), atol=2)


@pytest.mark.parametrize("convert", [np.asarray, torch.tensor])
def test_angular_fields_follow_their_definition(convert, rng):
    X = rng.normal(size=(3, 2, 40))
    points = X.reshape(3, 2, 10, 4).mean(-1)
    scaled = (points - points.min(-1, keepdims=True)) / np.ptp(points, axis=-1, keepdims=True)
    angles = np.arccos(scaled)[..., None]
    summed, differenced = (
        t.GramianAngularField(size=10, field=own)(convert(X)) for own in ("summation", "difference")
    )
    np.testing.assert_allclose(summed, np.cos(angles + angles.mT), atol=1e-6)
    np.testing.assert_allclose(differenced, np.sin(angles - angles.mT), atol=1e-6)
    np.testing.assert_allclose(series_of(np.asarray(summed)), scaled, atol=1e-6)


def test_angular_fields_are_a_layer_in_evaluation_too_and_have_a_gradient():
    batch = torch.cat([torch.randn(2, 1, 30), torch.full((2, 1, 30), 7.3)], 1).requires_grad_()
    images = t.GramianAngularField().module().eval()(batch)
    images.sum().backward()
    assert images.shape == (2, 2, 30, 30)
    assert (images[:, 1] == -1).all()
    assert batch.grad.isfinite().all()
    with pytest.raises(InputError, match="apply GramianAngularField to its result"):
        t.Compose(t.Noise(), t.GramianAngularField())

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from augment.generators.clustering import find_clusters
from tests.machines import currents, process, vibration


def clusters_of(parts, kind, rng, rpm=np.nan):
    X = np.concatenate(parts)
    return find_clusters(X, kind, np.broadcast_to(rpm, len(X)), rng)


def agreement(parts, kind, rng, rpm=np.nan):
    truth = np.repeat(range(len(parts)), [len(part) for part in parts])
    return adjusted_rand_score(truth, clusters_of(parts, kind, rng, rpm))


@pytest.mark.parametrize("count", [1, 3, 10, 80])
def test_a_class_without_structure_stays_whole(rng, count):
    assert not clusters_of([vibration("inner", count, rng)], "vibration", rng).any()
    assert not clusters_of([process("leak", count, rng)], "process", rng).any()
    assert not clusters_of([np.ones((count, 2, 9))], "process", rng).any()


def test_operating_points_are_found(rng):
    assert (
        agreement([process("leak", n, rng, load=load) for load, n in enumerate((5, 9, 4))], "process", rng)
        == 1
    )


def test_vibration_is_split_by_spectrum_and_by_speed(rng):
    assert (
        agreement([vibration("inner", 8, rng, resonance_hz=hz) for hz in (2000, 3000)], "vibration", rng) == 1
    )
    speeds = [vibration("inner", 5, rng, rpm=rpm) for rpm in (1700, 1800)]
    assert agreement(speeds, "vibration", rng, np.repeat([1700.0, 1800.0], 5)) == 1


def test_severities_that_show_in_rms_alone_are_found(rng):
    steady = currents(12).X[:12]
    gains = np.array([[1, 1, 1], [1.15, 1, 1], [1.3, 1.1, 1]])[..., None]
    assert agreement([gain * steady[k::3] for k, gain in enumerate(gains)], "vibration", rng) == 1


def test_shapes_are_found_whenever_they_occur(rng):
    time = np.arange(64) - 32 - rng.uniform(-3, 3, (2, 10, 1, 1))
    bump, wiggle = np.exp(-((time[0] / 4) ** 2)), time[1] / 2 * np.exp(-((time[1] / 4) ** 2))
    assert (
        agreement([shape + 0.02 * rng.normal(size=shape.shape) for shape in (bump, wiggle)], "process", rng)
        == 1
    )

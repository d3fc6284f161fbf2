"""Small made-up machines, whose truth the tests know."""

import numpy as np
from scipy.signal import lfilter

from augment import Windows
from augment.signal.bearing import CATALOGUE

RATE, RPM, LENGTH = 12_000, 1800, 1024
ORDERS = CATALOGUE["6205"].fault_orders()
RESONANCE_HZ = {"normal": 900, "inner": 2500, "outer": 3800, "ball": 4800}


def vibration(label, count, rng, *, rpm=RPM, length=LENGTH, order=None, resonance_hz=None):
    """(count, 1, length) windows: regular blows that ring one resonance, in noise. `normal` has no blows."""
    source = 0.08 * rng.standard_normal((count, 2 * length))
    if label != "normal":
        period = RATE * 60 / rpm / (order or ORDERS[label])
        for row in source:
            times = (
                period * (rng.random() + rng.normal(1, 0.005, int(2 * length / period)).cumsum())
            ).astype(int)
            row[times[times < 2 * length]] += 2
    pole = 0.93 * np.exp(2j * np.pi * (resonance_hz or RESONANCE_HZ[label]) / RATE)
    ringing = lfilter([1], np.poly([pole, pole.conjugate()]), source)[:, length:]
    return (ringing + 0.05 * rng.standard_normal(ringing.shape))[:, None].astype(np.float32)


def process(label, count, rng, *, length=40, load=0.0):
    """A pressure, a flow that follows it, a temperature, and a set point. Faults shift the first or third."""
    wander = lfilter([1], [1, -0.6], rng.standard_normal((count, 3, length)))
    pressure = 200 + 30 * load + wander[:, 0] - 6 * (label == "leak") + rng.normal(0, 0.3, (count, 1))
    flow = 0.05 * pressure + 0.005 * wander[:, 1]
    temperature = 60 + 10 * load + 0.2 * wander[:, 2] + (label == "hot") * np.linspace(1, 3, length)
    return np.stack([pressure, flow, temperature, np.full_like(flow, 50)], 1).astype(np.float32)


def bearings(count=10, seed=0, labels=("normal", "inner", "outer"), **options):
    rng = np.random.default_rng(seed)
    X = np.concatenate([vibration(label, count, rng, **options) for label in labels])
    return Windows(X, np.repeat(labels, count), rate=RATE, rpm=options.get("rpm", RPM), bearing="6205")


def plant(count=10, seed=0, labels=("normal", "leak", "hot"), **options):
    rng = np.random.default_rng(seed)
    X = np.concatenate([process(label, count, rng, **options) for label in labels])
    return Windows(X, np.repeat(labels, count), channels=["pressure", "flow", "temperature", "set point"])


def currents(count=10, seed=0):
    """Three phases of a 50 Hz current. A short raises the first, by a severity of its own in each window."""
    rng, y = np.random.default_rng(seed), np.repeat(["normal", "short"], count)
    turns = rng.normal(50, 0.02, (len(y), 1, 1)) * np.arange(400) / 1000 + rng.random((len(y), 1, 1))
    amplitude = rng.normal(10, 0.02, (len(y), 3, 1))
    amplitude[y == "short", 0] *= rng.uniform(1.2, 1.5, (count, 1))
    X = amplitude * np.sin(2 * np.pi * (turns + np.arange(3)[:, None] / 3))
    noise = rng.lognormal(-4, 0.7, (len(y), 1, 1)) * rng.standard_normal(X.shape)
    return Windows((X + noise).astype(np.float32), y, rate=1000)


def cycles(count=20, seed=0, jitter=4.0):
    """Standardised cycles with one pulse, whose time varies by `jitter` samples. A fault adds a second pulse."""
    rng, y = np.random.default_rng(seed), np.repeat(["normal", "double"], count)
    times = np.arange(120) - rng.normal(40, jitter, (len(y), 1))
    X = np.exp(-np.square(times / 6)) + (y == "double")[:, None] * np.exp(-np.square((times - 40) / 4))
    X += rng.normal(0, 0.1, (len(y), 1)) * np.linspace(-1, 1, 120) + rng.normal(0, 0.005, X.shape)
    return Windows((X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True), y, kind="process")


def snapshots(strengths, seed=0, *, length=8 * LENGTH, hours_apart=1):
    """A healthy bearing's snapshots, with outer-race impacts of these strengths, as dated windows."""
    rng, count = np.random.default_rng(seed), length // LENGTH
    X = [
        vibration("normal", 1, rng, length=length) + strength * vibration("outer", 1, rng, length=length)
        for strength in strengths
    ]
    number, start = np.arange(len(X)).repeat(count), np.tile(np.arange(count) * LENGTH, len(X))
    return Windows(
        np.reshape(X, (-1, 1, LENGTH)),
        recording=np.char.mod("%03d.npy", number),
        start=start,
        time=1e9 + 3600 * hours_apart * number + start / RATE,
        dated=True,
        rate=RATE,
        rpm=RPM,
        bearing="6205",
    )


def envelope_peak_hz(X, low=60, high=260):
    """The strongest line of the windows' mean envelope spectrum, measured apart from the code under test."""
    squared = np.square(X - X.mean(-1, keepdims=True))
    spectrum = np.abs(np.fft.rfft(squared - squared.mean(-1, keepdims=True), 2**15)).mean((0, 1))
    hz = np.fft.rfftfreq(2**15, 1 / RATE)
    return hz[np.argmax(spectrum * ((low < hz) & (hz < high)))]


def spectral_peak_hz(X):
    """The centre of the strongest part of the mean spectrum."""
    weights = np.square(np.abs(np.fft.rfft(X - X.mean(-1, keepdims=True)))).mean((0, 1)) ** 2
    return weights @ np.fft.rfftfreq(X.shape[-1], 1 / RATE) / weights.sum()

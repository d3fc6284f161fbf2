"""Read a window of vibration as an endless loop, whose seam keeps the impacts in step."""

import numpy as np
from array_api_compat import array_namespace
from scipy.fft import next_fast_len

from augment.signal.arrays import Array, at_samples, dc_and_ac, irfft, like, rfft, to_unit_rms

ENVELOPE_FRAME = 16


def loop_length(ac: Array) -> Array:
    """The (n, 1) lag, from half to most of the window, after which the envelope and the waveform best repeat."""
    xp, length = array_namespace(ac), ac.shape[-1]
    size, shortest, longest = next_fast_len(2 * length, real=True), length // 2, length * 7 // 8
    smoothing = np.sinc(np.fft.rfftfreq(size) * ENVELOPE_FRAME) ** 2

    def share_by_frequency(signal: Array, weights: Array | float) -> Array:
        power = xp.abs(rfft(to_unit_rms(signal), n=size)) ** 2 * weights
        return xp.sum(power / (xp.sum(power, axis=-1, keepdims=True) + 1), axis=1)

    envelope = dc_and_ac(xp.abs(ac))[1]
    power = share_by_frequency(envelope, like(smoothing, ac)) + 0.5 * share_by_frequency(ac, 1.0)
    overlap = like(1.1 - np.arange(shortest, longest) / length, ac)
    likeness = irfft(power + 0j, n=size)[:, shortest:longest] / overlap
    return shortest + xp.argmax(likeness, axis=-1, keepdims=True)


def looped(X: Array, loop: Array, start: Array, samples: Array) -> Array:
    """Read (n, count) samples of an endless loop. `start`, from 0 to 1, places the loop and its beginning."""
    xp = array_namespace(X)
    first = xp.astype(start * 997 % 1 * (X.shape[-1] - loop), xp.int32)
    samples, loop = samples + xp.astype(start * loop, xp.int32), xp.astype(loop, xp.int32)
    # numpy divides integers with vector instructions, but takes remainders one by one.
    return at_samples(X, samples - samples // loop * loop + first)

"""Nudge drafts of vibration until each is about as like its anchor window as real windows are like each other.

A real blow repeats almost exactly, and noise under an envelope does not, so drafts vary too much in spectrum
and rhythm. Imposing either one spoils the other; descending on all traits at once does not. The traits are
blind to phase, so no draft is drawn towards its anchor's waveform.
"""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from quality.views import centred, nonzero, power_spectrum

STEPS = 12
STEP_SIZES = np.geomspace(0.08, 0.018, STEPS)  # in units of a window's loudness
MOMENTUM = 0.6
# A trait is left alone within this share of the usual distance between real windows. Two drafts 0.7 of it
# from one anchor are as far from each other as real windows are.
# Rhythm gets less, since its errors are not chance: noise under an envelope always weakens the harmonics.
TOLERANCES = (0.7, 0.4, 0.7)
TRAIT_WEIGHTS = (1, 4, 8)


def finish(drafts: np.ndarray, real: np.ndarray, anchors: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Return the drafts with their anchors' loudness and traits. All are (n, channels, length) and centred.

    `reach` is the share of each channel's loudness that is random. Nudges larger than that would spoil a tone.
    """
    loudness = real.std(-1, keepdims=True)
    real, drafts = real / nonzero(loudness), drafts / nonzero(drafts.std(-1, keepdims=True))
    known = _traits(torch.from_numpy(real))
    targets = [trait[anchors] for trait in known]
    tolerances = [
        share * _distance(trait, trait.roll(1, 0)).median(0).values
        for share, trait in zip(TOLERANCES, known, strict=True)
    ]

    start, where, colour = map(torch.from_numpy, (drafts, _activity(drafts), _colour(real) * reach))
    nudge, velocity = torch.zeros_like(start, requires_grad=True), torch.zeros_like(start)

    def nudged() -> Tensor:
        return start + torch.fft.irfft(torch.fft.rfft(nudge * where) * colour, start.shape[-1])

    for size in STEP_SIZES:
        with torch.enable_grad():
            terms = zip(TRAIT_WEIGHTS, _traits(nudged()), targets, tolerances, strict=True)
            excess = torch.stack([w * (_distance(now, aim) - slack).relu() for w, now, aim, slack in terms])
            (slope,) = torch.autograd.grad(excess.sum(), nudge)
        velocity = MOMENTUM * velocity + torch.nn.functional.normalize(slope, dim=-1)
        nudge.data -= size * start.shape[-1] ** 0.5 * velocity
    finished = centred(nudged().numpy(force=True))
    return finished * loudness[anchors] / nonzero(finished.std(-1, keepdims=True))


def _traits(X: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The spectrum, the envelope spectrum and the sorted amplitudes, compressed, in differentiable form."""
    length = X.shape[-1]
    spectrum = torch.nn.functional.avg_pool1d(_power(X), 4, 2)
    envelope = (X.square() + torch.fft.irfft(torch.fft.rfft(X) * -1j, length).square() + 1e-8).sqrt()
    rhythm = _power(envelope / envelope.mean(-1, keepdim=True))[..., 1 : length // 8]
    # numpy sorts several times faster than torch.
    ordered = X.gather(-1, torch.from_numpy(np.argsort(X.numpy(force=True))))
    return (
        (spectrum + 1e-7).log(),
        (rhythm + 1e-3).sqrt().sqrt(),
        ordered / (ordered.square() + 0.25).sqrt().sqrt(),
    )


def _power(X: Tensor) -> Tensor:
    taper = torch.nn.functional.normalize(torch.hann_window(X.shape[-1]), dim=0)
    spectrum = torch.fft.rfft((X - X.mean(-1, keepdim=True)) * taper)
    return spectrum.real.square() + spectrum.imag.square()


def _distance(first: Tensor, second: Tensor) -> Tensor:
    return ((first - second).square().mean(-1) + 1e-6).sqrt()


def _activity(drafts: np.ndarray) -> np.ndarray:
    """Nudges go where the draft is busy, so that the gaps between impacts stay quiet."""
    power = np.abs(ndimage.uniform_filter1d(np.square(np.diff(drafts, prepend=drafts[..., :1])), 32))
    return (power / nonzero(power.mean(-1, keepdims=True))) ** 0.35


def _colour(real: np.ndarray) -> np.ndarray:
    """Nudges have the real spectrum, so that quiet bands stay quiet."""
    power = ndimage.convolve1d(power_spectrum(real).mean(0), np.ones(9))
    return np.sqrt(power / nonzero(power.mean(-1, keepdims=True)))

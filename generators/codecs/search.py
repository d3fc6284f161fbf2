"""Find the stretches of real vibration that best match a segment, at any shift."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from augment.generators.codecs.neighbourhoods import NEIGHBOURS

PIECE_SEGMENTS = 4
BANK_VALUES = 2**16
BATCH_VALUES = 2**18
SAME = 0.99999


class SegmentBank:
    """A bounded sample of (n, channels, length) windows, so that a search costs the same for any data."""

    def __init__(self, X: np.ndarray, segment: int, rng: np.random.Generator) -> None:
        n, channels, length = X.shape
        size = min(length, PIECE_SEGMENTS * segment)
        starts = np.linspace(0, length - size, length // size).astype(int)
        most = max(BANK_VALUES // (size * min(channels, 2)), 2 * NEIGHBOURS)
        windows, which = np.divmod(rng.permutation(n * len(starts))[:most], len(starts))
        self._pieces = sliding_window_view(X, size, -1)[windows, :, starts[which]]
        self._size = fft.next_fast_len(size, real=True)
        self._spectra = fft.rfft(self._pieces, self._size)
        # A block of shifts gives one neighbour, or they would all be one stretch, a period apart.
        self._blocks = -(-2 * NEIGHBOURS // len(windows))
        shifts = (size - segment + 1) // self._blocks * self._blocks
        energy = np.pad(np.square(self._pieces, dtype=np.float64).sum(1).cumsum(-1), ((0, 0), (1, 0)))
        self._energy = (energy[:, segment:] - energy[:, :-segment])[:, :shifts].astype(np.float32)

    def neighbours(self, segments: np.ndarray) -> np.ndarray:
        """The (n, NEIGHBOURS, channels, samples) best matches of the segments, the nearest first."""
        size = max(BATCH_VALUES // self._energy.size, 1)
        places = np.concatenate([self._search(segments[k : k + size]) for k in range(0, len(segments), size)])
        pieces, shifts = np.divmod(places, self._energy.shape[1])
        return sliding_window_view(self._pieces, segments.shape[-1], -1)[pieces, :, shifts]

    def _search(self, segments: np.ndarray) -> np.ndarray:
        """By correlation, lowered where the energies differ. Plain distance would prefer quiet stretches."""
        spectra = fft.rfft(segments, self._size).conj()
        products = sum(spectra[:, None, c] * self._spectra[:, c] for c in range(segments.shape[1]))
        energies = np.square(segments).sum((1, 2))[:, None, None] + self._energy + 1e-20
        similarity = fft.irfft(products, self._size)[..., : self._energy.shape[1]] / energies
        blocks = similarity.reshape(len(segments), len(self._pieces) * self._blocks, -1)
        shifts, best = blocks.argmax(-1), 2 * blocks.max(-1)
        # The segment itself shows nothing new, and overlapping windows hold it several times.
        order = np.argsort(np.where(best > SAME, 2, -best), -1, kind="stable")[:, :NEIGHBOURS]
        return order * blocks.shape[-1] + np.take_along_axis(shifts, order, -1)

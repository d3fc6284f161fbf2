"""Sparse-region filling: new windows around those that lie furthest from their neighbours."""

import numpy as np

from augment.generators.latent.outlines import Moves, OutlineGenerator, highest
from augment.generators.neighbours import nearest

SPARSE_SHARE = 0.25
# The usual length of a move, as a share of the distance to a neighbour.
REACH = 0.35


class SparseFilling(OutlineGenerator):
    """After Zhu et al. 2022. Around each outlier lies a Gaussian cloud, shaped by the gaps to its neighbours."""

    def moves(self, rows: np.ndarray, count: int, rng: np.random.Generator) -> Moves:
        outlines = self.outlines[rows]
        neighbours, distances = nearest(outlines)
        outliers = rng.choice(highest(distances.mean(1), SPARSE_SHARE), count)
        around = neighbours[outliers]
        weights = rng.normal(0, REACH / around.shape[1] ** 0.5, around.shape)
        steps = np.einsum("nk,nkv->nv", weights, outlines[around] - outlines[outliers, None])
        return Moves(rows[np.c_[outliers, around]], steps, np.linalg.norm(weights, axis=1))

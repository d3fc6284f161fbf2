"""The nearest neighbours of a few hundred points, from one matrix product."""

import numpy as np

from augment.quality.distances.mean_discrepancy import squared_distances

NEIGHBOURS = 5


def nearest(
    points: np.ndarray, count: int = NEIGHBOURS, among: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each point's nearest others, and the distances to them. `among` starts with the points."""
    squared = squared_distances(points, points if among is None else among)
    np.fill_diagonal(squared[:, : len(points)], np.inf)
    count = min(count, len(points) - 1)
    rows = squared.argpartition(range(count))[:, :count]
    return rows, np.sqrt(np.take_along_axis(squared, rows, 1))


def foreign_share(own: np.ndarray, others: np.ndarray, count: int) -> np.ndarray:
    """How many of each own point's neighbours are others. It has fewer than its class has points, or all would."""
    return (nearest(own, count, np.concatenate([own, others]))[0] >= len(own)).mean(1)

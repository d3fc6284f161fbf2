"""Tell a damaged model or generator from a whole one, before any of it is used."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from augment.core.errors import InputError

LARGEST = 1e30  # No weight comes near this, and random bytes often pass it.
MAY_BE_UNKNOWN = ("rpm", "speeds", "value", "meta", "changes")  # NaN is at home in these.


def damaged(sign: str) -> InputError:
    return InputError(f"is damaged, as {sign}; copy or save it again")


def checksum(header: str, tensors: Mapping[str, np.ndarray]) -> np.ndarray:
    digest = hashlib.sha256(header.encode())
    for name in sorted(tensors):
        digest.update(f"{name} {tensors[name].dtype.str} {tensors[name].shape}".encode())
        digest.update(tensors[name].reshape(-1).data)
    return np.frombuffer(digest.digest(), np.uint8)


def check_arrays(contents: Any, name: str = "") -> None:
    """For files from before checksums. It finds the damage that would hang, crash or give no number."""
    if isinstance(contents, np.ndarray) and contents.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            if not (np.abs(contents) < LARGEST).all() or (name == "unit" and not (contents > 0).all()):
                raise damaged(f"its array '{name}' holds an impossible number")
    elif isinstance(contents, list):
        for part in contents:
            check_arrays(part, name)
    elif isinstance(contents, dict):
        if len(contents.keys() & {"roots", "children", "feature"}) > 1:
            check_forest(contents)
        for own in contents.keys() - MAY_BE_UNKNOWN:
            check_arrays(contents[own], own)


def check_forest(forest: Mapping[str, np.ndarray]) -> None:
    """Compiled code walks these trees unchecked, so each node must have one parent, earlier in its own tree."""
    roots, children, feature = forest["roots"], forest["children"].astype(np.int64), forest["feature"]
    sizes = np.diff(roots, append=len(feature))
    same_length = len(feature) == len(children) == len(forest["threshold"]) == len(forest["votes"])
    if not (same_length and roots[0] == 0 and ((sizes > 0) & (sizes <= len(feature))).all()):
        raise damaged("its trees do not add up")
    nodes, splits, root = np.arange(len(feature)), feature >= 0, roots.repeat(sizes)
    reached = (root[:, None] + children)[splits]
    inside = (reached > nodes[splits, None]) & (reached < (root + sizes.repeat(sizes))[splits, None])
    if not (inside.all() and np.array_equal(np.sort(np.r_[roots, reached.ravel()]), nodes)):
        raise damaged("a branch of its trees leads nowhere")


def require_features(forest: Mapping[str, np.ndarray], count: int) -> None:
    """How many features a forest may ask for is known only when it is used."""
    if forest["feature"].max() >= count:
        raise InputError(f"the model {damaged('its trees ask for a feature that does not exist')}")

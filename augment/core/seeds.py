"""scikit-learn's `random_state`, as a seed."""

import numpy as np

type RandomState = int | np.random.RandomState | None


def seed_from(random_state: RandomState, default: int) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return default if random_state is None else random_state

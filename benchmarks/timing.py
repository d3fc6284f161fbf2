"""Time a call, and print rows of figures as a Markdown table."""

import time


def best_seconds(call, *, budget=1.0):
    """The fastest of several calls within `budget` seconds. The first, which may compile, does not count."""
    call()
    times = []
    while sum(times) < budget or len(times) < 2:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def heading(*names):
    row(*names)
    row(*["---"] * len(names))


def row(*cells):
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)

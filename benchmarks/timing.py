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
    print("| " + " | ".join(map(_text, cells)) + " |", flush=True)


def _text(cell):
    if not isinstance(cell, float):
        return str(cell)
    return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"

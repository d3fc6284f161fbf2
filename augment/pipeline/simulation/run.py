"""`augment.simulate`: windows of bearing faults and unbalance that were never recorded."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from augment.core import __version__
from augment.core.errors import InputError
from augment.core.jobs import Scheduler, connected, workers
from augment.core.progress import Progress, silent
from augment.data.context import MIN_VIBRATION_LENGTH
from augment.data.selection import context_of, labels_of, select_real
from augment.data.storage import allocate, copy_rows, even_chunks, frozen, release
from augment.data.validation import sampling_rate
from augment.data.windows import Windows
from augment.generators.bearing.simulator import Simulator
from augment.generators.bearing.variation import SPEED_ERROR, UNBALANCE, Fault, Sampling, Setup, in_bearing
from augment.generators.samples import join
from augment.pipeline.generation.fitting import FIT_VALUES, FIT_WINDOWS_PER_CLASS
from augment.pipeline.generation.merging import merged
from augment.pipeline.generation.request import Request
from augment.pipeline.simulation.inputs import (
    named_bearing,
    named_faults,
    recordings,
    simulated_classes,
    speed_range,
)
from augment.signal.bearing import Geometry

METHOD = "simulator"
DEFAULT_FAULTS = ("inner", "outer", "ball")
PER_CLASS = 200
CHUNK_VALUES, MIN_CHUNK = 2**18, 8
# Without recordings. The window is the first power of two from this one that holds so many impacts.
RATE_HZ, RPM, WINDOW, WINDOW_IMPACTS = 12_000, 1800, 4096, 12

log = logging.getLogger("augment")


def simulate(
    bearing: str | Sequence[float] | None = None,
    faults: str | Sequence[str] = DEFAULT_FAULTS,
    *,
    healthy: Windows | None = None,
    real: Windows | None = None,
    per_class: int = PER_CLASS,
    rpm_range: tuple[float, float] | None = None,
    rate: float | None = None,
    window: int | None = None,
    healthy_label: str = "normal",
    rollers: bool = False,
    defect_mm: float | None = None,
    defect_deg: float | None = None,
    ramp: float = 0.0,
    speed_error: float = SPEED_ERROR,
    seed: int = 0,
    scheduler: Scheduler = None,
    progress: Progress = silent,
) -> Windows:
    """Return the recordings, unchanged, followed by simulated windows of each fault and of the healthy class.

    Parameters
    ----------
    bearing : str or Sequence[float]
        A catalogue name, or four dimensions as text or as numbers in mm. By default, the recordings'. Unbalance
        needs none.
    faults : str or Sequence[str]
        Any of `inner`, `outer`, `ball`, `cage` and `unbalance`. Join them with `+` for a combined fault.
    healthy : Windows
        Healthy windows to lay the faults on.
    real : Windows
        In place of `healthy`, healthy and faulty windows. The faults are kept, and the model is fitted to them.
    per_class : int
        Top every class up to this many windows.
    rpm_range : tuple[float, float]
        The lowest and highest speed. By default those recorded, or 1800 without recordings.
    rate : float
        Samples a second, without recordings; 12,000 by default.
    window : int
        Samples in a window, without recordings. By default, enough for a dozen impacts.
    healthy_label : str
        The healthy class's label, without recordings.
    rollers : bool
        Whether the elements are rollers, and not balls.
    defect_mm : float
        The width of the defects. By default it varies.
    defect_deg : float
        The angle from the load to an outer or cage defect. By default it varies within the load zone.
    ramp : float
        The change of speed within each window, in rpm a second. `rpm` is then the speed at its middle.
    speed_error : float
        The most that a true speed is off its `rpm`, as a share of it. 0 makes speeds exact.
    seed : int
        The same seed gives the same windows.
    scheduler : Scheduler
        The address of a Dask scheduler, or a client, to simulate on.
    progress : callable
        Called with a stage's name, the work done, and the work in all.

    Examples
    --------
    >>> simulate("6205", ["inner", "inner+outer"], per_class=2)
    <Windows: 6 of 1 x 4096 samples, 3 classes, 6 synthetic>
    """
    Request(method=METHOD, per_class=per_class, rpm_range=rpm_range, seed=seed)  # checks them
    data, asked, rng = recordings(healthy, real), named_faults(faults), np.random.default_rng(seed)
    recorded = Counter[str]([] if data is None else labels_of(data).tolist())
    healthy_label = healthy_label if data is None else str(data.healthy)
    classes = simulated_classes(asked, recorded, healthy_label)
    if data is None and any(UNBALANCE in fault for fault in classes.values()):
        raise InputError("unbalance is sized from the machine's healthy vibration; give that with --healthy")
    # A recorded class whose label names no fault is fitted as a bearing's.
    needed = any(map(in_bearing, classes.values())) or recorded.keys() - classes.keys()
    name, geometry = named_bearing(bearing, data) if needed or bearing is not None else (None, None)
    speeds = speed_range((RPM, RPM) if data is None and rpm_range is None else rpm_range, data)
    if data is None:
        assert geometry
        rate = sampling_rate(RATE_HZ if rate is None else rate)
        window = _default_window(geometry, classes, speeds[0], rate) if window is None else window
    elif rate not in (None, data.rate) or window not in (None, data.X.shape[-1]):
        raise InputError(
            "the recordings set the rate and the window; leave those out, or give them to augment.load"
        )
    else:
        data = replace(data, bearing=name or data.bearing, geometry=geometry or data.geometry)
        data, rate, window = (
            replace(data, kind=data.kind or "vibration"),
            float(data.rate or 0),
            data.X.shape[-1],
        )
    if window < MIN_VIBRATION_LENGTH:
        raise InputError(f"a window of {window} samples is too short; use {MIN_VIBRATION_LENGTH} or more")
    setup = Sampling(rate=rate, length=window, ramp=ramp, speed_error=speed_error)
    if geometry:
        setup = Setup(
            **vars(setup), geometry=geometry, rollers=rollers, width_mm=defect_mm, position_deg=defect_deg
        )
    for fault in classes.values():
        setup.check(fault, *speeds)

    real = None if data is None else _fitting_windows(data, rng)
    simulator = Simulator(setup, classes)
    if real is not None:
        simulator.fit(real.X, labels_of(real), context_of(real), seed)
    labels = [*classes, *([] if real is None else labels_of(real).tolist())]
    wanted = {label: max(per_class - recorded[label], 0) for label in labels}
    if wanted[healthy_label] < per_class / 4:
        log.warning(
            f"Few healthy windows are simulated, so a classifier may learn that simulated means faulty; "
            f"raise --per-class to {2 * recorded[healthy_label]}."
        )
    given, parts = recorded.total(), []
    shape, dtype = ((1, window), np.dtype("float32")) if data is None else (data.X.shape[1:], data.X.dtype)
    X, done = allocate((given + sum(wanted.values()), *shape), dtype), given
    chunks = [
        (label, n, speeds, int(rng.integers(2**63)))
        for label, count in wanted.items()
        for n in even_chunks(count, max(CHUNK_VALUES // math.prod(shape), MIN_CHUNK))
    ]
    with connected(scheduler) as client, workers(Simulator.draw, simulator, client) as run:
        for made in run(chunks):
            X[done : done + len(made.y)] = made.X
            release(X)
            parts.append(replace(made, X=np.empty((len(made.y), 0))))
            done += len(made.y)
            progress("Simulating", done - given, len(X) - given)

    settings = {
        "version": __version__,
        "method": METHOD,
        "per_class": int(per_class),
        "ranges": {"rpm": [float(speed) for speed in speeds]},
        "seed": int(seed),
        "rollers": bool(rollers),
        "ramp": float(ramp),
        "speed_error": float(speed_error),
    }
    if data is None or real is None:
        made = join(parts)
        return Windows(
            frozen(X),
            made.y,
            rpm=made.rpm,
            rate=rate,
            bearing=name,
            geometry=geometry,
            healthy=healthy_label,
            kind="vibration",
            synthetic=np.ones(len(X), bool),
            method=np.full(len(X), METHOD),
            changes=made.changes,
            settings=settings,
        )
    if not parts:
        return replace(data, synthetic=data.is_synthetic, settings=settings)
    copy_rows(data.X, np.arange(given), X)
    return merged(frozen(X), data, real, join(parts), settings)


def _fitting_windows(data: Windows, rng: np.random.Generator) -> Windows:
    if data.kind != "vibration":
        raise InputError(
            "the simulator makes vibration, and these recordings are marked as process data; "
            "if they are vibration, pass --kind vibration"
        )
    real = select_real(data, per_class=FIT_WINDOWS_PER_CLASS, values=FIT_VALUES, rng=rng)
    if real.healthy not in labels_of(real):
        raise InputError(f"every window of class {real.healthy} is from a stopped machine; record it running")
    return replace(real, cluster=np.zeros(len(real), int))


def _default_window(geometry: Geometry, classes: dict[str, Fault], rpm: float, rate: float) -> int:
    order = min(geometry.fault_orders()[kind] for fault in classes.values() for kind in fault)
    return max(2 ** math.ceil(math.log2(WINDOW_IMPACTS * rate * 60 / (order * rpm))), WINDOW)

"""What `simulate` is given, checked: the recordings, the bearing, the faults and the speeds."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from augment.core.errors import InputError
from augment.data.selection import HEALTHY_NAMES, geometry_of, healthy_label_of, require_windows
from augment.data.validation import dimensions
from augment.data.windows import Windows
from augment.generators.bearing.variation import UNBALANCE, Fault, fault_of
from augment.signal.bearing import BEARING_HELP, FAULT_WORDS, Geometry, catalogue_geometry, stated_geometry

log = logging.getLogger("augment")


def recordings(healthy: Windows | None, real: Windows | None) -> Windows | None:
    """The windows that pass through, with text labels and the healthy one stated."""
    if healthy is not None and real is not None:
        raise InputError(
            "give --healthy or --real, not both; --real takes the healthy and the faulty recordings"
        )
    if (data := real if healthy is None else healthy) is None:
        return None
    require_windows(data)
    if data.y is None and healthy is not None:
        data = replace(data, y=np.full(len(data), HEALTHY_NAMES[0] if data.healthy is None else data.healthy))
    label, y = healthy_label_of(data), np.asarray(data.y).astype(str)
    if label is None and healthy is not None and len(set(y)) == 1:
        label = y[0]
    own = (y == str(label)) & ~data.is_synthetic
    if not own.any():
        raise InputError(
            f"no recorded class among {', '.join(np.unique(y))} is marked as healthy, and faults are laid on "
            "healthy windows; label some normal, or pass --healthy-label"
        )
    if not data.rate:
        raise InputError("the recordings do not say their sampling rate; pass --rate")
    data = replace(data, y=y, healthy=str(label), rpm=data.speeds)
    if healthy is None or own.all():
        return data
    log.info(
        f"Only the {own.sum():,} real windows of class {label} are used; --real keeps recorded faults too."
    )
    return data[own]


def named_bearing(bearing: str | Sequence[float] | None, data: Windows | None) -> tuple[str, Geometry]:
    """The bearing that is given, or else the one that the recordings state."""
    name = bearing if data is None or bearing is not None else data.bearing
    if bearing is None:
        geometry = None if data is None else geometry_of(data)
    elif np.ndim(bearing):
        name, geometry = None, dimensions(bearing)
    else:
        geometry = stated_geometry(str(bearing)) or catalogue_geometry(str(bearing))
    if geometry is None:
        cause = "the bearing is not known" if name is None else f"bearing {name} is not in the catalogue"
        raise InputError(f"{cause}; pass --bearing as {BEARING_HELP}")
    return str(name or ",".join(map(str, geometry))), geometry.checked()


def named_faults(faults: str | Sequence[str]) -> dict[str, Fault]:
    """The defects of each label, such as `inner` or `inner+outer`."""
    labels = [str(label).strip() for label in (faults.split(",") if isinstance(faults, str) else faults)]
    table = {label: fault_of(label) for label in labels or [""]}
    for label, fault in table.items():
        if not fault:
            raise InputError(
                f"there is no fault '{label}'; choose from {', '.join([*FAULT_WORDS, UNBALANCE])}, joined by +"
            )
    return table


def speed_range(rpm_range: tuple[float, float] | None, data: Windows | None) -> tuple[float, float]:
    """The speeds asked for, or else those recorded."""
    if rpm_range is None:
        if data is None or not len(running := data.speeds[data.speeds > 0]):
            raise InputError("the recordings do not say the shaft's speed; pass --rpm or --rpm-range")
        return running.min(), running.max()
    if rpm_range[0] <= 0:
        raise InputError(f"a shaft at {rpm_range[0]:g} rpm shows no fault; give speeds above 0")
    return rpm_range


def simulated_classes(asked: dict[str, Fault], recorded: Iterable[str], healthy: str) -> dict[str, Fault]:
    """The defects of every class whose label names them. A recorded fault keeps the user's label."""
    if healthy in asked:
        raise InputError(
            f"'{healthy}' is both the healthy class and a fault; change --healthy-label or --faults"
        )
    own = {label: fault for label in recorded if label != healthy and (fault := fault_of(label))}
    return {
        healthy: (),
        **own,
        **{label: fault for label, fault in asked.items() if fault not in own.values()},
    }

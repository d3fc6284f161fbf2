"""What a name says that a column, a variable or a setting is. Logs and manifests share this one table."""

import re
from collections.abc import Mapping

from augment.core.errors import InputError

_NAMES = {
    "path": "path file filename filepath",
    "label": "label labels class classlabel fault faulttype faultclass faultlabel faultnumber faultid faultcode "
    "anomaly faultflag anomalyflag isfault isanomaly",
    "annotation": "changepoint target",
    "group": "group machine machineid assetid",
    "run": "run runid runnumber simulationrun recording trial unit unitnumber unitid unitnr engineid cycle id",
    "index": "index idx unnamed0 row record sample samples sampleindex samplenumber no nr n step count counter",
    "time": "time timestamp timestamps datetime t elapsed elapsedtime zeit seconds date",
    "start": "start starttime begin onset",
    "end": "end endtime stop stoptime",
    "rate": "rate fs sr samplerate samplingrate samplingfrequency samplefrequency",
    "interval": "deltax deltat dt sampleinterval samplinginterval sampleperiod samplingperiod",
    "rpm": "rpm speedrpm shaftrpm shaft speed shaftspeed",
    "bearing": "bearing",
    "channel": "channel channels",
    "tag": "tag tagname tagid variable signal signalname sensor sensorname channel channelname parameter point "
    "pointname pointid sensorid signalid channelid parametername variablename metric field measurement",
    "reading": "value val reading tagvalue wert",
    "unit": "unit units uom engunits yunitlabel",
    "quality": "quality qualitycode qualityflag opcquality status statuscode qc",
    "other axis": "frequency freq order angle crankangle",
}
ROLES = {role: frozenset(names.split()) for role, names in _NAMES.items()}


def _units(sizes: dict[str, float]) -> dict[str, float]:
    return {name: size for names, size in sizes.items() for name in names.split()}


SECONDS = _units({"s sec secs second seconds": 1, "ms msec millisecond milliseconds": 1e-3})
SECONDS |= _units({"us usec \xb5s \u03bcs microsecond microseconds": 1e-6, "ns nanoseconds": 1e-9})
SECONDS |= _units({"min minute minutes": 60, "h hr hour hours": 3600, "d day days": 86_400})
SAMPLES = ("sample", "samples")
UNITS: dict[str, Mapping[str, float]] = {
    "time": SECONDS,
    "interval": SECONDS,
    **dict.fromkeys(("start", "end"), SECONDS | dict.fromkeys(SAMPLES, 1)),
    "rate": _units({"hz s/s 1/s sps samples/s": 1, "khz ks/s": 1e3}),
    "rpm": _units({"rpm 1/min r/min rev/min": 1}),
}


def split_unit(heading: str) -> tuple[str, str]:
    """
    >>> split_unit("Oil  pressure [bar]")
    ('Oil pressure', 'bar')
    """
    heading = " ".join(heading.split())
    match = re.fullmatch(r"(.+?) ?[\[(]([^\[\]()]*)[\])]", heading)
    return (match[1], match[2].strip()) if match else (heading, "")


def key(name: str | None) -> str:
    """A name without its unit, case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", split_unit(name or "")[0]).lower()


def stem_and_unit(name: str | None, role: str) -> tuple[str, str]:
    """The unit is in brackets, or is a last word that suits the role.

    >>> stem_and_unit("Time in ms", "time"), stem_and_unit("Fs_kHz", "rate"), stem_and_unit("Ts", "time")
    (('time', 'ms'), ('fs', 'khz'), ('ts', ''))
    """
    stem, unit = split_unit((name or "").lower())
    last = re.fullmatch(r"(.+?)(?:[ _/]+(?:in )?|(?=k?hz$))([^\W_]+)", stem)
    last = last if last and last[2] in UNITS.get(role, ()) else re.fullmatch(r"(.+)[ _/](\w+)", stem)
    if not unit and last and last[2] in UNITS.get(role, ()):
        stem, unit = last[1], last[2]
    return key(stem), unit


def has_role(name: str | None, *roles: str) -> bool:
    """`rate [l/s]` is no sampling rate, and `speed` is a shaft's only if it is in rpm."""
    for role in roles:
        stem, unit = stem_and_unit(name, role)
        measured = role in ("rate", "interval", "rpm") or stem == "t"
        fits = not measured or unit in UNITS.get(role, ()) or not (unit or stem.endswith(("speed", "shaft")))
        if stem in ROLES[role] and (fits or stem == "rpm"):
            return True
    return False


def unit_size(name: str | None, role: str) -> float | None:
    """The seconds, hertz or rpm in the unit that a name gives, if it gives one."""
    return UNITS[role].get(stem_and_unit(name, role)[1])


def one_rate(stated: Mapping[str, float], given: float | None) -> float | None:
    """The rate that a file states, in one place or several. Where they differ, the user's decides."""
    rates = {name: rate for name, rate in stated.items() if 0 < rate < float("inf")}
    if rates and max(rates.values()) > 1.01 * min(rates.values()):
        if given is None:
            found = " and ".join(f"{name} ({rate:g} Hz)" for name, rate in rates.items())
            raise InputError(f"{found} could each be the rate; give the right one with --rate")
        return given
    return next(iter(rates.values()), None)

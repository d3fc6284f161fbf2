"""What the name of a column or a variable says that it is. Each list holds `key`s."""

import re

LABELS = (
    "label",
    "labels",
    "class",
    "classlabel",
    "fault",
    "faulttype",
    "faultclass",
    "faultlabel",
    "faultnumber",
    "faultid",
    "faultcode",
    "anomaly",
)
ANNOTATIONS = ("changepoint", "target")
GROUPS = ("group", "machine", "machineid")
RUNS = (
    "run",
    "runid",
    "runnumber",
    "simulationrun",
    "recording",
    "trial",
    "unit",
    "unitnumber",
    "cycle",
    "id",
)
INDEXES = (
    "index",
    "idx",
    "unnamed0",
    "row",
    "sample",
    "samples",
    "sampleindex",
    "samplenumber",
    "no",
    "nr",
    "n",
    "step",
    "count",
    "counter",
    "",
)
CLOCKS = (
    "time",
    "timestamp",
    "timestamps",
    "datetime",
    "t",
    "elapsed",
    "elapsedtime",
    "zeit",
    "seconds",
    "date",
)
RATES = ("fs", "sr", "rate", "samplerate", "samplingrate", "samplingfrequency", "samplefrequency")
# These words within a longer name count only if the column's values agree.
CLOCK_WORDS = re.compile(r"time|zeit|stamp|^xvalue$")
INDEX_WORDS = re.compile(r"(id|idx|index|step|count|counter|number|num|no|nr)$")
SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
SECONDS |= {"min": 60.0, "minutes": 60.0, "h": 3600.0, "hours": 3600.0}
# `t12`, `flow@12`: one of a row's samples, perhaps.
NUMBERED = re.compile(r"(.*?)([@_ .]?)(\d+)")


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


def clock_unit(name: str | None) -> str | None:
    """The unit that the name of a time column gives, or "" if it gives none. None for any other name."""
    if key(name) in CLOCKS:
        return split_unit(name or "")[1].lower()
    # `Ts` and `Th` are more often temperatures than times.
    match = re.fullmatch(r"(.+?)[ _/]+(?:in )?(\w+)", (name or "").strip().lower())
    return match[2] if match and key(match[1]) in CLOCKS and match[2] in SECONDS else None


def seconds_in(name: str) -> float | None:
    """The seconds in the unit of a time column, if its name ends with one."""
    return SECONDS.get(split_unit(name)[1].lower() or re.split("[ _/]", name)[-1].lower())


def is_speed(name: str | None, unit: str) -> bool:
    named = key(name) in ("speed", "shaftspeed") and unit.lower() in ("rpm", "1/min")
    return named or key(name) in ("rpm", "speedrpm", "shaftrpm")


def is_rate(name: str | None) -> bool:
    return key(name).removesuffix("hz") in RATES

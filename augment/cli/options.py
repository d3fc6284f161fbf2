"""Options that mean the same in every command."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from augment.core.errors import InputError

READING = {
    "window": Annotated[int | None, Option(metavar="N", help="Samples in a window.  [default: chosen]")],
    "hop": Annotated[
        int | None,
        Option(metavar="N", help="Samples between window starts.  [default: the window; 1 with values]"),
    ],
    "rate": Annotated[
        float | None, Option(metavar="HZ", help="Samples a second, where the files do not say.")
    ],
    "rpm": Annotated[
        float | None, Option("--rpm", metavar="RPM", help="Shaft speed, where the files do not say.")
    ],
    "bearing": Annotated[
        str | None,
        Option(metavar="NAME", help="A catalogue name, such as 6205, or dimensions, such as 9,7.94,39.04,0."),
    ],
    "channels": Annotated[
        str | None,
        Option(metavar="LIST", help="Channels by name, part of a name or position, such as DE,FE or 0,2."),
    ],
    "healthy_label": Annotated[
        str | None, Option(metavar="LABEL", help="The healthy class, if it is not called normal or healthy.")
    ],
    "kind": Annotated[
        str | None, Option(metavar="vibration|process", help="The kind of data.  [default: inferred]")
    ],
    "label_column": Annotated[str | None, Option(metavar="NAME", help="A table's column of labels.")],
    "label_level": Annotated[
        int | None, Option(metavar="N", help="The level of folders that names the classes.")
    ],
    "value_column": Annotated[
        str | None,
        Option(metavar="NAME", help="A table's column of numbers to estimate, by name or position."),
    ],
    "remaining_life": Annotated[
        bool, Option("--remaining-life", help="Estimate the time until each run ends in failure.")
    ],
    "life_cap": Annotated[
        float | None, Option(metavar="TIME", help="The most remaining life to tell apart.")
    ],
    "time_column": Annotated[str | None, Option(metavar="NAME", help="A table's column of times.")],
    "run_column": Annotated[
        str | None, Option(metavar="NAME", help="A table's column that tells runs apart.")
    ],
    "rows": Annotated[
        str | None,
        Option(metavar="samples|windows|channels", help="What a table's rows are, where that is in doubt."),
    ],
    "sheet": Annotated[str | None, Option(metavar="NAME", help="The sheet of an .xlsx workbook.")],
    "encoding": Annotated[str | None, Option(metavar="NAME", help="Of text files.  [default: utf-8]")],
}
FLAGS = ("remaining_life",)
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same result.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where networks train.")]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="A Dask scheduler to spread the work over.  [default: this machine]"),
]
Steps = Annotated[int | None, Option(metavar="N", min=1, help="How long each network trains.")]
Summary = Annotated[
    Path | None, Option(metavar="S.csv", help="A row per recording, or for values per group.")
]
PerClass = Annotated[
    int | None, Option(metavar="N", help="Top every class up to N windows.  [default: level]")
]
RpmRange = Annotated[str | None, Option(metavar="LO:HI", help="The speeds that the result must cover.")]
PassRate = Annotated[
    float | None,
    Option(metavar="SHARE", help="The share of real windows that the gate accepts.  [default: 0.95]"),
]
Limits = Annotated[
    list[str] | None,
    Option(
        "--limit",
        metavar="CHANNEL=LO:HI",
        help="Refuse values outside these; either may be blank. Repeatable.",
    ),
]


def reads_recordings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `augment.load`, which it receives together as `reading`."""

    @wraps(command)
    def with_reading(**values: Any) -> None:
        command(reading={name: values.pop(name) for name in READING}, **values)

    own = [part for name, part in signature(command).parameters.items() if name != "reading"]
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=False if name in FLAGS else None, annotation=hint)
        for name, hint in READING.items()
    ]
    with_reading.__signature__ = Signature(own + shared)  # type: ignore[attr-defined]
    with_reading.__annotations__ = {part.name: part.annotation for part in own + shared}
    return with_reading


def given(**values: Any) -> dict[str, Any]:
    """The options that the user set. The others keep the defaults that the library states."""
    return {name: value for name, value in values.items() if value is not None}


def parse_range(text: str | None) -> tuple[float, float] | None:
    try:
        low, high = map(float, text.split(":")) if text else (None, None)
    except ValueError:
        raise InputError(f"'{text}' is not a range; write it like 600:1200") from None
    return None if low is None or high is None else (low, high)


def parse_share(text: str | None) -> float | None:
    try:
        return None if text is None else float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f"--false-alarms {text} is not a share; write it like 0.01 or 1%") from None


def parse_limits(texts: list[str] | None) -> dict[str, tuple[float | None, float | None]]:
    limits = {}
    for text in texts or []:
        try:
            channel, bounds = text.rsplit("=", 1)
            low, high = (float(bound) if bound.strip() else None for bound in bounds.split(":"))
        except ValueError:
            raise InputError(f"--limit {text}: write it like pressure=0:250, or 0=:9.5") from None
        limits[channel.strip()] = (low, high)
    return limits

"""Options that mean the same in every command."""

from typing import Annotated

from typer import BadParameter, Option

Window = Annotated[int | None, Option(metavar="N", help="Samples in a window. Recordings need it.")]
Hop = Annotated[int | None, Option(metavar="N", help="Samples between window starts.  [default: the window]")]
Rate = Annotated[float | None, Option(metavar="HZ", help="Samples a second, where the files do not say.")]
Rpm = Annotated[float | None, Option("--rpm", metavar="RPM", help="Shaft speed, where the files do not say.")]
Bearing = Annotated[str | None, Option(metavar="NAME", help="The bearing's catalogue name, such as 6205.")]
Channels = Annotated[
    str | None,
    Option(metavar="LIST", help="Channels by name, part of a name or position, such as DE,FE or 0,2."),
]
HealthyLabel = Annotated[
    str | None, Option(metavar="LABEL", help="The healthy class, if it is not called normal or healthy.")
]
Kind = Annotated[
    str | None, Option(metavar="vibration|process", help="The kind of data.  [default: inferred]")
]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same result.")]
Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where networks train.")]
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


def parse_limits(texts: list[str] | None) -> dict[str, tuple[float | None, float | None]]:
    limits = {}
    for text in texts or []:
        try:
            channel, bounds = text.rsplit("=", 1)
            low, high = (float(bound) if bound.strip() else None for bound in bounds.split(":"))
        except ValueError:
            raise BadParameter(f"--limit {text}: write it like pressure=0:250, or 0=:9.5") from None
        limits[channel.strip()] = (low, high)
    return limits

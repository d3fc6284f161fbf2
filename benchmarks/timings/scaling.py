"""How much longer each command takes on ten times the windows, in and out."""

from timing import heading, row
from timings.commands import COMMANDS, commands_on
from timings.made_up import Case, vibration

WINDOWS = (1500, 15_000)


def main():
    columns = []
    for count in WINDOWS:
        with commands_on(Case(vibration, count, 1, 512, 4, per_class=count // 3)) as run:
            columns.append([run(name) for name in COMMANDS])
    heading("Command", *(f"{count:,} windows" for count in WINDOWS), "Times longer")
    for name, small, large in zip(COMMANDS, *columns, strict=True):
        row(f"`{name}`", small, large, f"{large.seconds / small.seconds:.1f}")

"""The `augment` command. Commands import what they need as they run, so that `--help` is instant."""

import typer

from augment.cli.demo import demo
from augment.cli.generate import generate

app = typer.Typer(
    help="Generate and vet fault time series. Start with: augment demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(generate)
app.command()(demo)

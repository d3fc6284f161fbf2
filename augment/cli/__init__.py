"""The commands. Each imports what it needs as it runs, so that `--help` is instant."""

from collections.abc import Callable

import typer

from augment.cli.demo import demo
from augment.cli.detect import detect
from augment.cli.evaluate import evaluate
from augment.cli.fetch import fetch
from augment.cli.generate import generate
from augment.cli.inspect import inspect
from augment.cli.predict import predict
from augment.cli.report import quality_report
from augment.cli.simulate import simulate
from augment.cli.train import train


def _program(*commands: Callable[..., None]) -> typer.Typer:
    program = typer.Typer(
        no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )
    for command in commands:
        program.command()(command)
    return program


app = _program(demo, inspect, generate, quality_report, simulate, train, predict, detect, evaluate, fetch)
app.info.help = "Generate and vet fault time series. Start with: augment demo"
report_app = _program(quality_report)

"""`quality-report`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import augment
from augment.cli import options


@options.reads_recordings
def quality_report(
    real: Annotated[Path, Argument(metavar="REAL", help="The real windows, or one file from generate.")],
    synthetic: Annotated[Path | None, Argument(metavar="SYNTHETIC", help="The candidates.")] = None,
    *,
    out: Annotated[Path | None, Option(metavar="REPORT.html", help="The report, as one page.")] = None,
    verdicts: Annotated[Path | None, Option(metavar="V.csv", help="A row per candidate.")] = None,
    json: Annotated[Path | None, Option("--json", metavar="R.json", help="Each class's findings.")] = None,
    keep: Annotated[
        Path | None, Option(metavar="KEPT.npz", help="The set without the refused windows.")
    ] = None,
    fail_under: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            min=0,
            max=100,
            help="Exit with 3 if less of any class passes: 0.8, or 80 in per cent.",
        ),
    ] = None,
    pass_rate: options.PassRate = None,
    limits: options.Limits = None,
    seed: options.Seed = 0,
    reading: dict[str, Any],
) -> None:
    """Say which synthetic windows are sound, whether they help, and what to do about the others.

    \b
    Example:
      quality-report real.npz synthetic.npz --out report.html --keep kept.npz
    """
    from augment.cli import terminal
    from augment.io.loading import load_candidates
    from augment.io.outputs import check_outputs

    with terminal.running():
        check_outputs([out, verdicts, json, keep], [real, synthetic])
        report = augment.quality_report(
            augment.load(real, **reading),
            None if synthetic is None else load_candidates(synthetic, **reading),
            limits=options.parse_limits(limits),
            seed=seed,
            **options.given(pass_rate=pass_rate),
        )
        writers = {out: report.save, verdicts: report.save_verdicts, json: report.save_json}
        if report.accepted.any() or synthetic is None:
            writers[keep] = lambda path: report.kept().save(path)
        for path, write in writers.items():
            if path:
                write(path)

    terminal.show_table(
        {"Class": False, "Candidates": True, "Accepted": True, "Refused": False, "Verdict": False},
        ((c.label, c.candidates, c.accepted, terminal.tally(c.refused), c.verdict) for c in report.classes),
    )
    for line in [*(f"{c.label}: {c.advice}" for c in report.classes if c.verdict != "use"), *report.notes]:
        terminal.say(line)
    if report.usefulness:
        terminal.say(str(report.usefulness))
    for path in filter(None, writers):
        terminal.say(f"Wrote {path}.")
    if keep and keep not in writers:
        terminal.say(f"No candidate was accepted, so {keep} was not written.", stderr=True)
    if fail_under is not None:
        least = fail_under / 100 if fail_under > 1 else fail_under
        if failed := [str(c.label) for c in report.classes if c.usable_share < least]:
            terminal.say(f"Under {100 * least:g}% can be used of: {', '.join(failed)}.", stderr=True)
            raise Exit(terminal.SHORT)

"""Run an evaluation's jobs without their notes, which every fold would repeat. Warnings still show, once each."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from augment.core.jobs import Job, Result, Scheduler, Shared, connected, workers
from augment.core.progress import Progress

log = logging.getLogger("augment")


def quiet_results(
    function: Callable[[Shared, Job], Result],
    shared: Shared,
    jobs: list[Job],
    scheduler: Scheduler,
    progress: Progress,
    *,
    in_turn: bool = False,
) -> list[Result]:
    """`function(shared, job)` for each job, wherever it runs."""
    results, warnings = [], []
    with (
        connected(scheduler) as client,
        workers(partial(_holding_notes, function), shared, client, in_turn=in_turn) as run,
    ):
        progress("Evaluating", 0, len(jobs))
        for result, own in run(jobs):
            results.append(result)
            warnings += own
            progress("Evaluating", len(results), len(jobs))
    for warning in dict.fromkeys(warnings):
        log.warning(warning)
    return results


def _holding_notes(function: Callable[..., Any], *arguments: Any) -> tuple[Any, list[str]]:
    records: list[logging.LogRecord] = []
    # A filter that returns None stops the record. Jobs side by side may catch each other's, and lose none.
    hold: Any = records.append
    log.addFilter(hold)
    try:
        result = function(*arguments)
    finally:
        log.removeFilter(hold)
    return result, [record.getMessage() for record in records if record.levelno >= logging.WARNING]

"""Seconds of each Python interface once its imports are done, and the peak memory of a process that calls it."""

import logging
import sys
import time
from contextlib import suppress
from pathlib import Path

from timing import heading, row
from timings.made_up import CASES
from timings.processes import measured

import augment


def topped_up(data, per_class):
    return lambda: augment.generate(data, per_class=per_class)


def sampler(data, per_class):
    own = augment.FaultOversampler(per_class=per_class, healthy_label=data.healthy, rate=data.rate)
    return lambda: own.fit_resample(data.X, data.y)


def wrapped(data, per_class):
    return lambda: augment.AugmentedDataset(data, per_class=per_class)


def epoch(data, per_class):
    from torch.utils.data import DataLoader

    loader = DataLoader(augment.AugmentedDataset(data, per_class=per_class), 64, shuffle=True)
    list(loader)  # The first epoch's windows were made beforehand.
    return lambda: sum(1 for _ in loader)


def report(data, per_class):
    more = augment.generate(data, per_class=per_class)
    return lambda: augment.quality_report(more)


def fitting(data, per_class):
    return lambda: augment.Diagnoser().fit(data)


def predicting(data, per_class):
    model = augment.Diagnoser(steps=10).fit(data)
    return lambda: model.predict(data)


INTERFACES = {
    "`generate`": topped_up,
    "`FaultOversampler`": sampler,
    "`AugmentedDataset`, to make": wrapped,
    "`AugmentedDataset`, an epoch": epoch,
    "`quality_report`": report,
    "`Diagnoser.fit`": fitting,
    "`Diagnoser.predict`": predicting,
}


def cell(interface, case):
    run = measured(sys.executable, "-m", __name__, interface, case, folder=Path(__file__).parents[1])
    return run._replace(seconds=float(run.output[-1]))


def main():
    heading("Interface", *CASES)
    for interface in INTERFACES:
        row(interface, *(cell(interface, case) for case in CASES))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    prepare, case = INTERFACES[sys.argv[1]], CASES[sys.argv[2]]
    warming = case._replace(count=12, channels=1, length=min(case.length, 512), classes=2)
    with suppress(augment.ShortfallError):
        prepare(warming.make(), 12)()
    call, start = prepare(case.make(), case.per_class), time.perf_counter()
    call()
    print(time.perf_counter() - start)

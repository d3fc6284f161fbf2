"""How much longer each job takes on ten times the windows, in and out. Imports and compiling are left out."""

from dataclasses import replace
from time import perf_counter

from timing import heading, row
from timings.made_up import vibration

import augment

WARM_UP, WINDOWS, LENGTH = 120, (4000, 40_000), 512


def seconds_of_jobs(count):
    data, seconds = vibration(count, 1, LENGTH, 4), {}

    def timed(name, job, *given, **options):
        start = perf_counter()
        result = job(*given, **options)
        seconds[name] = perf_counter() - start
        return result

    more = timed("`generate`", augment.generate, data, per_class=count // 3)
    timed("`generate`, `cluster=True`", augment.generate, data, cluster=True, per_class=count // 3)
    timed("`quality_report`", augment.quality_report, more)
    timed(
        "`simulate`", augment.simulate, "6205", per_class=count // 20, window=LENGTH, rpm_range=(3000, 3000)
    )
    timed("`Diagnoser.predict`", timed("`Diagnoser.fit`", augment.Diagnoser().fit, data).predict, data)
    timed("`Detector.predict`", timed("`Detector.fit`", augment.Detector().fit, data).predict, data)
    timed(
        "`SoftSensor.fit`",
        augment.SoftSensor().fit,
        replace(data, y=None, healthy=None, value=data.X[:, 0].std(-1)),
    )
    return seconds


def main():
    _, small, large = map(seconds_of_jobs, (WARM_UP, *WINDOWS))
    heading("Job", *(f"{count:,} windows, s" for count in WINDOWS), "Times longer")
    for name, seconds in small.items():
        row(name, seconds, large[name], f"{large[name] / seconds:.1f}")

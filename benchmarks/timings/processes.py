"""Run a program, and measure its time and peak memory."""

import os
import subprocess
import sys
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:]).returncode
print(f"\\n{time.perf_counter() - start} {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss}")
sys.exit(status)
"""
BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    gigabytes: float
    status: int
    output: list[str]
    errors: str

    def __str__(self):
        figures = f"{self.seconds:.{1 if self.seconds >= 1 else 2}f} s, {self.gigabytes:.1f} GB"
        return {0: figures, 1: "refused", 3: f"{figures}, short"}[self.status]


def measured(*words, folder=None, **environment):
    done = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *map(str, words)],
        capture_output=True,
        text=True,
        cwd=folder,
        env=os.environ | environment,
    )
    if "Traceback" in done.stderr:
        raise RuntimeError(done.stderr)
    *output, seconds, peak = done.stdout.split()
    return Run(float(seconds), int(peak) * BYTES_PER_UNIT / 1e9, done.returncode, output, done.stderr)

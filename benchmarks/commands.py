"""Seconds and peak memory of the commands on each whole rig, with kernels already compiled.

python benchmarks/commands.py DATA_FOLDER
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rigs import RIGS
from timing import heading, row


def measured(*words):
    start = time.perf_counter()
    process = subprocess.Popen(
        ["augment", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    return (
        f"failed ({status >> 8})"
        if status
        else f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1e6:.2f} GB"
    )


heading("Rig", "`generate --per-class 600`", "The same, `--cluster`", "`quality-report` on that", "`train`")
with tempfile.TemporaryDirectory() as folder:
    out = Path(folder, "out.npz")
    for name, rig in RIGS.items():
        data = Path(sys.argv[1], name, "manifest.csv"), "--window", rig.window
        row(
            name,
            measured("generate", *data, "--per-class", 600, "--out", out),
            measured("generate", *data, "--per-class", 600, "--cluster", "--out", out),
            measured("quality-report", out, "--out", out.with_suffix(".html")),
            measured("train", *data, "--out", out.with_suffix(".model")),
        )

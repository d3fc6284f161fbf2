"""What is paid before any work: imports, and compiling kernels on the first run."""

import re
import sys
from tempfile import TemporaryDirectory

from timing import heading, row
from timings.commands import COMMANDS, commands_on
from timings.made_up import CASES
from timings.processes import measured

REPEATS = 5


def main():
    heading("Start", "Seconds")
    for name, words in {
        "augment --help": ["augment", "--help"],
        "import augment": [sys.executable, "-c", "import augment"],
    }.items():
        row(f"`{name}`", f"{min(measured(*words).seconds for _ in range(REPEATS)):.2f}")

    print()
    heading("Command", "Seconds to compile, from an empty cache", "Imports torch")
    with commands_on(CASES["small"]) as run:
        for name in COMMANDS:
            with TemporaryDirectory() as cache:
                first, again = (
                    run(name, NUMBA_CACHE_DIR=cache, PYTHONPROFILEIMPORTTIME="1") for _ in range(2)
                )
            torch = re.search(r"\| +torch$", again.errors, re.MULTILINE)
            row(f"`{name}`", f"{max(first.seconds - again.seconds, 0):.1f}", "yes" if torch else "no")

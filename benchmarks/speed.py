"""Time every feature through each interface, beside its fastest peer, on made-up inputs of many sizes.

    pip install -r benchmarks/peers.txt
    python benchmarks/speed.py [PART ...]

It prints a Markdown table for each part. All of them take over half an hour on two cores.
"""

import logging
import sys
from importlib import import_module

PARTS = ("startup", "commands", "interfaces", "scaling", "distances", "peers", "jobs", "gpu")

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {', '.join(unknown)}; choose from {', '.join(PARTS)}.")
logging.disable(logging.WARNING)
for part in sys.argv[1:] or PARTS:
    print(f"\n## {part}\n")
    import_module(f"timings.{part}").main()

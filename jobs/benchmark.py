"""Measures what docs/speed.md reports: `python jobs/benchmark.py RECIPES`."""

import sys

from pipeline.benchmarks import main
from pipeline.cli.main import guarded

if __name__ == "__main__":
    sys.exit(guarded(main.run))

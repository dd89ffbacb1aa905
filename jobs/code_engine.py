"""Takes the place of the Code Engine tutorial's script: `python jobs/code_engine.py LIST`."""

import sys

from pipeline import code_engine
from pipeline.cli.main import guarded

if __name__ == "__main__":
    sys.exit(guarded(code_engine.run))

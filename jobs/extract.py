"""`recipe-measures extract` for `ray job submit`, which puts the working directory on the path."""

import sys

from pipeline.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["extract", *sys.argv[1:]]))

import sys

from pipeline.cli.main import command

if __name__ == "__main__":
    sys.exit(command())

"""An outside check: how near the times in the steps come to those that the records declare.

python scripts/check_declared_times.py OUT [--show N]
"""

import argparse
from collections.abc import Iterable
from typing import Any

from pipeline.store.export import read_output

_SLACK = 0.25
_PAIRS = {"cook": "cook", "total": "elapsed"}  # each declared time, and ours to set beside it
Row = dict[str, Any]


def compare(row: Row, declared: str) -> str | None:
    """How our range stands to the declared time. None where either is not known."""
    theirs = row[f"declared_{declared}_seconds"]
    least, most = (row[f"{_PAIRS[declared]}_seconds_{end}"] for end in ("min", "max"))
    if not theirs or least is None:
        return None
    if least > theirs * (1 + _SLACK):
        return "longer"
    return "shorter" if (most or least) < theirs * (1 - _SLACK) else "near"


def report(rows: Iterable[Row], show: int) -> None:
    recipes = list({row["fingerprint"]: row for row in rows}.values())  # a recipe that is stored twice counts once
    for declared, ours in _PAIRS.items():
        compared = [(row, verdict) for row in recipes if (verdict := compare(row, declared))]
        print(f"{ours} against the declared {declared} time, {len(compared)} recipes")
        for name in "near", "longer", "shorter":
            found = [row for row, verdict in compared if verdict == name]
            print(f"  {name:8}{len(found):5}  {len(found) / max(len(compared), 1):4.0%}")
            for row in found[: show * (name != "near")]:
                print(f"    {row['title']}: {row[f'declared_{declared}_seconds'] / 60:g} min; {_times(row)}")


def _times(row: Row) -> str:
    times = (m for m in row["measures"] if m["kind"] == "duration")
    return ", ".join(f"{m['text']} ({' '.join([m['role'], *m['flags']])})" for m in times)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", help="an output of extract")
    parser.add_argument("--show", type=int, default=0, help="list this many disagreements of each kind")
    args = parser.parse_args()
    report((row for table in read_output(args.out) for row in table.to_pylist()), args.show)

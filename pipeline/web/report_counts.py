"""The report's figures, over every row."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.measures.types import ROLES
from pipeline.web.report_checks import CONCERNS, DAY, HOUR, PLAUSIBLE, Checked, numbers

STATUSES = ("ok", "no_directions", "partial", "error")
# The marks on each scale's own dials, so that 350 °F and 180 °C each fall in the middle of a bar.
OVEN_MARKS = {"celsius": np.arange(100, 271, 10), "fahrenheit": np.arange(200, 526, 25)}
TIME_EDGES = (60, 300, 900, 1800, HOUR, 2 * HOUR, 8 * HOUR, DAY, 7 * DAY)

CAUSES_HELD = 1000
CAUSES_SHOWN = 12
MESSAGE_CHARS = 300
# Addresses, quotations and numbers are what differs between two messages of one cause.
PARTICULARS = r"""[a-z0-9]+://\S+|\B/\S+|"[^"]*"|“[^”]*”|\B'[^']*'\B|\B-?\.\d+|\b(0x[0-9a-f]+|\d+)\b"""


@dataclass(slots=True)
class Cause:
    status: str
    count: int
    message: str  # the first of its kind
    source_uri: str


class Counts:
    def __init__(self) -> None:
        self.rows = self.measures = 0
        self.statuses: Counter[str] = Counter()
        self.concerns: Counter[str] = Counter()
        self.ovens = {scale: np.zeros(len(marks), dtype=int) for scale, marks in OVEN_MARKS.items()}
        self.times = {role: np.zeros(len(TIME_EDGES) + 2, dtype=int) for role in ROLES["duration"]}
        self.causes: dict[tuple[str, str], Cause] = {}
        self.causes_exact = True

    def add(self, chunk: Checked) -> None:
        self.rows += chunk.rows.num_rows
        self.measures += len(chunk.owner)
        self.statuses.update({c["values"]: c["counts"] for c in pc.value_counts(chunk.rows["status"]).to_pylist()})
        self.concerns.update({name: int(mask.sum()) for name, mask in chunk.concerns.items()})
        self._add_ovens(numbers(chunk.rows["oven_celsius"]))
        self._add_times(chunk)
        self._add_causes(chunk.rows)

    def summary(self) -> dict[str, Any]:
        causes = sorted(self.causes.values(), key=lambda cause: -cause.count)[:CAUSES_SHOWN]
        return {
            "rows": self.rows,
            "measures": self.measures,
            "statuses": {status: self.statuses[status] for status in STATUSES},
            "concerns": {name: self.concerns[name] for name in CONCERNS},
            "causes": [asdict(cause) for cause in causes],
            "other_causes": self.rows - self.statuses["ok"] - sum(cause.count for cause in causes),
            "causes_exact": self.causes_exact,
            "ovens": {s: {"marks": OVEN_MARKS[s].tolist(), "counts": c.tolist()} for s, c in self.ovens.items()},
            "plausible": PLAUSIBLE,
            "time_edges": TIME_EDGES,
            "times": {role: counts.tolist() for role, counts in self.times.items()},
        }

    def _add_ovens(self, celsius: np.ndarray) -> None:
        celsius = celsius[~np.isnan(celsius)]
        for scale, degrees in (("celsius", celsius), ("fahrenheit", celsius * 1.8 + 32)):
            marks = OVEN_MARKS[scale]
            nearest = np.searchsorted((marks[:-1] + marks[1:]) / 2, degrees, side="right")
            self.ovens[scale] += np.bincount(nearest, minlength=len(marks))

    def _add_times(self, chunk: Checked) -> None:
        figure = np.where(np.isnan(chunk.low), chunk.high, chunk.low)
        for role, counts in self.times.items():
            seconds = figure[chunk.role == list(PLAUSIBLE).index(role)]
            bins = np.where(np.isnan(seconds), len(counts) - 1, np.searchsorted(TIME_EDGES, seconds, side="right"))
            counts += np.bincount(bins, minlength=len(counts))

    def _add_causes(self, rows: pa.RecordBatch) -> None:
        failed = rows.select(["status", "error", "source_uri"]).filter(pc.not_equal(rows["status"], "ok"))
        messages = pc.utf8_slice_codeunits(failed["error"].fill_null(""), 0, MESSAGE_CHARS)
        table = pa.table(
            {
                "status": failed["status"],
                "kind": pc.replace_substring_regex(messages, PARTICULARS, "…"),
                "message": messages,
                "source": pc.utf8_slice_codeunits(failed["source_uri"], -MESSAGE_CHARS),
            }
        )
        kinds = table.group_by(["status", "kind"], use_threads=False).aggregate(
            [([], "count_all"), ("message", "first"), ("source", "first")]
        )
        for kind in kinds.sort_by([("count_all", "descending")]).slice(0, CAUSES_HELD).to_pylist():
            first = Cause(kind["status"], 0, kind["message_first"], kind["source_first"])
            self.causes.setdefault((kind["status"], kind["kind"]), first).count += kind["count_all"]
        if max(len(self.causes), kinds.num_rows) > CAUSES_HELD:
            # Forgetting the rarest bounds memory, and makes each count a lower bound.
            self.causes = dict(sorted(self.causes.items(), key=lambda item: -item[1].count)[:CAUSES_HELD])
            self.causes_exact = False

"""Which recipes of a batch need a look."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# The most urgent first.
CONCERNS = ("scale_mismatch", "implausible", "error", "partial", "over_declared", "role_disputed", "no_directions")

HOUR, DAY = 3600, 86_400
# Degrees Celsius or seconds. A figure outside these is rare enough in a home kitchen to deserve a look.
PLAUSIBLE = {
    "oven": (35, 320),
    "stovetop": (35, 320),
    "grill": (50, 500),
    "appliance": (20, 300),
    "liquid": (-5, 260),
    "food": (-25, 110),
    "ambient": (-40, 60),
    "cook": (1, 2 * DAY),
    "prep": (1, 4 * HOUR),
    "wait": (1, 90 * DAY),
    "storage": (1, 730 * DAY),
    "timing": (1, 90 * DAY),
}


@dataclass(frozen=True, slots=True)
class Checked:
    rows: pa.RecordBatch
    concerns: dict[str, np.ndarray]  # a mask over the rows for each of CONCERNS
    # The rest has one entry for each measure of each row.
    owner: np.ndarray  # its row
    role: np.ndarray  # an index into PLAUSIBLE, or one past its end for any other role
    low: np.ndarray  # NaN for an open bound
    high: np.ndarray
    implausible: np.ndarray


def check(rows: pa.RecordBatch) -> Checked:
    measures = rows["measures"].flatten()
    owner = np.repeat(np.arange(rows.num_rows), numbers(pc.list_value_length(rows["measures"]).fill_null(0)))
    role = numbers(pc.index_in(measures.field("role"), pa.array(PLAUSIBLE.keys())).fill_null(len(PLAUSIBLE)))
    low = numbers(pc.coalesce(measures.field("celsius_min"), measures.field("seconds_min")))
    high = numbers(pc.coalesce(measures.field("celsius_max"), measures.field("seconds_max")))
    least, most = np.array([*PLAUSIBLE.values(), (-np.inf, np.inf)]).T
    implausible = (np.fmin(low, high) < least[role]) | (np.fmax(low, high) > most[role]) | (low > high)

    def owners(of: np.ndarray) -> np.ndarray:
        mask = np.zeros(rows.num_rows, dtype=bool)
        mask[owner[of]] = True
        return mask

    flags = measures.field("flags")
    names, flagged = flags.flatten(), numbers(pc.list_parent_indices(flags))
    declared = numbers(rows["declared_total_seconds"])  # sites write 0 for none
    concerns = {
        "scale_mismatch": owners(flagged[numbers(pc.equal(names, "scale_mismatch"))]),
        "implausible": owners(implausible),
        "over_declared": (declared > 0) & (numbers(rows["elapsed_seconds_min"]) > declared),
        "role_disputed": owners(flagged[numbers(pc.equal(names, "role_disputed"))]),
    } | {status: numbers(pc.equal(rows["status"], status)) for status in ("error", "partial", "no_directions")}
    return Checked(rows, concerns, owner, role, low, high, implausible)


def numbers(array: pa.Array) -> np.ndarray:
    """A null becomes NaN."""
    return array.to_numpy(zero_copy_only=False)

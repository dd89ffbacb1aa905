"""Finds the temperature that holds during a time.

The tagger names the device that the time runs on, and code knows each device's last setting. So the link holds over
any number of steps and windows.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from pipeline.tagging import head
from pipeline.tagging.tokens import Placed, Tokens

_NEAR = 6  # tokens between a level and the figure that says it again, or a time and the heat given with it
_LOOK_AHEAD = 4  # measures
_LOOK_BACK = 300  # tokens, for words that end a setting
_RIVAL = {"liquid": "stovetop", "stovetop": "liquid", "oven": "grill", "grill": "oven"}

# Each device learns a bias for each of these things that can be true of its setting.
_TRAITS = (
    *("beside, before", "same clause, before", "same sentence, before", "same step", "step before", "earlier"),
    *("beside, after", "same clause, after", "same sentence, after"),
    *("given last", "a time between", "a figure", "boil", "simmer", "outranked"),
)
TRAITS = len(_TRAITS)
_INDEX = {trait: index for index, trait in enumerate(_TRAITS)}


class Marked(Placed, Protocol):
    @property
    def kind(self) -> str | None: ...
    @property
    def role(self) -> str | None: ...
    @property
    def level(self) -> str | None: ...


class Option(NamedTuple):
    measure: int
    device: int
    follows: bool
    traits: list[int]
    between: slice  # the rows from the setting to the time


def options(measures: Sequence[Marked], rows: Sequence[range], tokens: Tokens) -> Iterator[tuple[int, list[Option]]]:
    """For each time, each device's last setting, and its next one within the sentence."""
    settings = [_is_setting(n, measures, rows) for n in range(len(measures))]
    last: dict[str, int] = {}
    last_time = -1
    for n, measure in enumerate(measures):
        # "Into the hot oven" speaks of the figure that was set before.
        if settings[n] and not (measure.role == "oven" and measure.level == "high" and "oven" in last):
            last[str(measure.role)] = n
        if measure.kind != "duration":
            continue
        ahead: dict[str, int] = {}
        for other in range(n + 1, min(n + 1 + _LOOK_AHEAD, len(measures))):
            if settings[other] and tokens.sentences[rows[other].start] == tokens.sentences[rows[n].start]:
                ahead.setdefault(str(measures[other].role), other)
        newest, found = max(last.values(), default=-1), []
        for device, other in (*last.items(), *ahead.items()):
            level = measures[other].level
            holds = {
                _distance(measure, rows[n], measures[other], rows[other], tokens): True,
                "given last": other == newest,
                "a time between": other < last_time or any(m.kind == "duration" for m in measures[n + 1 : other]),
                "a figure" if level is None else level: True,
                "outranked": last.get(_RIVAL.get(device, ""), -1) > other,
            }
            traits = [_INDEX[trait] for trait, is_true in holds.items() if is_true and trait in _INDEX]
            found.append(Option(other, head.DEVICES.index(device), other > n, traits, _between(rows[n], rows[other])))
        yield n, found
        last_time = n if measure.role != "timing" else last_time


def choose(
    time: int, found: Sequence[Option], logits: np.ndarray, means: Sequence[np.ndarray], biases: np.ndarray
) -> int | None:
    """`means` are each measure's logits, averaged over its tokens."""
    own = means[time]
    scores = [
        own[head.DEVICE.start + option.device]
        + own[head.HEAT_FOLLOWS] * option.follows
        + means[option.measure][head.LASTS]
        + biases[option.device, option.traits].sum()
        - np.logaddexp(logits[option.between, head.ENDS.start + option.device].max(), 0)
        for option in found
    ]
    if not scores or max(scores) < own[head.DEVICE.start]:
        return None
    return found[scores.index(max(scores))].measure


def _is_setting(n: int, measures: Sequence[Marked], rows: Sequence[range]) -> bool:
    """Of a level and a figure for one device, as in "high heat (230°C)", the figure is the setting."""
    measure = measures[n]
    if measure.role not in head.DEVICES[1:]:
        return False
    return measure.level is None or not any(
        (measures[other].step, measures[other].role, measures[other].level) == (measure.step, measure.role, None)
        and _gap(rows[n], rows[other]) <= _NEAR
        for other in (n - 1, n + 1)
        if 0 <= other < len(measures)
    )


def _distance(time: Marked, time_rows: range, heat: Marked, heat_rows: range, tokens: Tokens) -> str:
    if heat.step != time.step:
        return "step before" if heat.step == time.step - 1 else "earlier"
    if tokens.sentences[heat_rows.start] != tokens.sentences[time_rows.start]:
        return "same step"
    side = "after" if heat_rows.start > time_rows.start else "before"
    if tokens.clauses[heat_rows.start] != tokens.clauses[time_rows.start]:
        return f"same sentence, {side}"
    return f"beside, {side}" if _gap(time_rows, heat_rows) <= _NEAR // 2 else f"same clause, {side}"


def _between(time: range, heat: range) -> slice:
    """With the time's own first or last token, so that it is never empty."""
    if heat.start > time.start:
        return slice(time[-1], max(heat.start, time.stop))
    return slice(min(max(heat.stop, time.start - _LOOK_BACK), time.start), time.start + 1)


def _gap(one: range, other: range) -> int:
    return max(one.start - other.stop, other.start - one.stop)

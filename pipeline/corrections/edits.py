"""From a line's cells to what they change in one measure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pipeline.corrections import cells
from pipeline.corrections.sheet import Line, Misfit
from pipeline.measures.amounts import SECONDS
from pipeline.measures.scales import DIALS, to_celsius
from pipeline.measures.types import QUOTES, ROLES, TIMER_ROLES, Measure, Quote, Written
from pipeline.tagging.head import FLAGS, LEVELS, NONE

CORRECTED = "corrected"
KIND_OF = {role: kind for kind, roles in ROLES.items() for role in roles}
VALUE = ("value_min", "value_max", "unit")

_UNITS = {"temperature": ("celsius", "fahrenheit", *DIALS), "duration": tuple(SECONDS)}
_WORDS = {
    "role": (*KIND_OF, NONE),
    "level": LEVELS,
    "per": ("side", "batch", "piece", "pound", "kilogram", "other"),
    "unit": (*_UNITS["temperature"], *_UNITS["duration"]),
}
_FLAGS = ("approximate", "vague", "overnight", "scale_inferred", "scale_mismatch", "role_disputed", *FLAGS, CORRECTED)
# Doubts that a correction of these fields puts to rest.
_SETTLED_BY = {"role_disputed": ("role",), "scale_inferred": ("unit",), "scale_mismatch": VALUE, "vague": VALUE}

Edit = Mapping[str, Any]  # the new value of each field that changes; that of `heat_text` is the cell


def role_of(line: Line) -> str | None:
    if "role" not in line.cells:
        return None
    if role := cells.word("role", line.cells["role"], _WORDS["role"]):
        return role
    raise Misfit("a role cannot be cleared; the role none removes the measure")


def edit_of(line: Line, measure: Measure, measures: Sequence[Measure], step: str) -> Edit:
    """The cells that differ from the measure, which is one of the uncorrected `measures`, or a new one."""
    if role_of(line) == NONE:
        return {"role": NONE}
    given = line.cells
    edit: dict[str, Any] = {name: cells.word(name, given[name], _WORDS[name]) for name in _WORDS if name in given}
    for name in ("value_min", "value_max"):
        if name in given and not cells.shows(given[name], getattr(measure, name)):
            edit[name] = cells.number(name, given[name])
    if "flags" in given:
        flags = tuple(flag for flag in cells.words("flags", given["flags"], _FLAGS) if flag != CORRECTED)
        edit |= {"flags": flags} if set(flags) != set(measure.flags) else {}
    for name in QUOTES:
        quote = getattr(measure, name)
        if name in given and not cells.says(given[name], quote and quote.text):
            edit[name] = _quote(name, given[name], measure, step)
    edit = {name: value for name, value in edit.items() if value != getattr(measure, name)}
    heat = None if measure.heat is None else measures[measure.heat].text
    if "heat_text" in given and not cells.says(given["heat_text"], heat):
        edit["heat_text"] = None if cells.clears(given["heat_text"]) else given["heat_text"]
    return edit


def edited(measure: Measure, edit: Edit) -> Measure:
    """Its `heat` is left to the caller, who knows the other measures."""
    new = replace(measure, **{name: value for name, value in edit.items() if name != "heat_text"})
    new = replace(new, kind=KIND_OF[new.role])
    if new.kind != measure.kind:
        other_kinds: dict[str, Any] = {name: None for name in ("level", "per") if name not in edit}
        new = replace(new, **other_kinds)
    if new.kind != measure.kind or not edit.keys().isdisjoint(VALUE):
        new = _with_derived(new, is_unit_given="unit" in edit)
    _check(new, edit)
    if new.role not in TIMER_ROLES:
        new = replace(new, action=None, food=None, until=None, heat=None)
    settled = {
        flag for flag, names in _SETTLED_BY.items() if not edit.keys().isdisjoint(names) and flag in measure.flags
    }
    return replace(new, flags=(*(flag for flag in new.flags if flag not in settled), CORRECTED))


def _quote(name: str, cell: str, measure: Measure, step: str) -> Quote | None:
    """Of several places with the same words, the nearest."""
    if cells.clears(cell):
        return None
    if not (places := cells.places(cell, step)):
        raise Misfit(f"its {name} {cell!r} is not in the step")
    start, end = min(places, key=lambda place: max(measure.char_start - place[1], place[0] - measure.char_end))
    return Quote(start, end, step[start:end])


def _with_derived(m: Measure, is_unit_given: bool) -> Measure:
    m = replace(m, celsius_min=None, celsius_max=None, seconds_min=None, seconds_max=None, written=m.written[:1])
    low, high = ends = m.value_min, m.value_max
    if low is None and high is None:
        if is_unit_given and m.unit:
            raise Misfit("it has a unit, but neither a value_min nor a value_max")
        return replace(m, unit=None, written=())
    if m.unit is None or m.unit not in _UNITS[m.kind]:
        raise Misfit(f"the value of a {m.kind} needs one of the units {', '.join(_UNITS[m.kind])}")
    if low is not None and high is not None and low > high:
        raise Misfit(f"value_min would be {low:g}, which is above value_max {high:g}; give both")
    if m.unit not in ("celsius", "fahrenheit") and min(low or 0, high or 0) < 0:
        raise Misfit(f"a value in the unit {m.unit} cannot be negative")
    if m.kind == "duration":
        least, most = (None if end is None else round(end * SECONDS[m.unit], 3) for end in ends)
        return replace(m, seconds_min=least, seconds_max=most, written=())
    least, most = (None if end is None else to_celsius(end, m.unit) for end in ends)
    # The other figures of "350°F (175°C)" would outvote the correction in the oven's stages.
    figure = Written(low, high, m.unit, m.written[0].mode if m.written else None)
    return replace(m, celsius_min=least, celsius_max=most, written=(figure,))


def _check(m: Measure, edit: Edit) -> None:
    if m.kind == "temperature" and m.level is None and m.celsius_min is None and m.celsius_max is None:
        raise Misfit("a temperature needs a level, or a value and its unit")
    if foreign := [name for name in ("level" if m.kind == "duration" else "per",) if edit.get(name)]:
        raise Misfit(f"a {m.kind} has no {foreign[0]}")
    if m.role not in TIMER_ROLES and (foreign := [name for name in (*QUOTES, "heat_text") if edit.get(name)]):
        raise Misfit(f"only a cook, prep or wait time has {foreign[0]}, and this is {m.role}")

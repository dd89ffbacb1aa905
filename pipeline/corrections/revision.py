"""One recipe's row, with the lines that name it applied to its uncorrected result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pipeline import measures as grammar
from pipeline.corrections import cells
from pipeline.corrections.edits import KIND_OF, VALUE, Edit, edit_of, edited, role_of
from pipeline.corrections.sheet import DERIVED, Line, Misfit
from pipeline.measures import kitchen
from pipeline.measures.kitchen.totals import counts, length
from pipeline.measures.rows import from_row, to_row
from pipeline.measures.types import Measure, Selection, Unread
from pipeline.tagging.head import NONE
from pipeline.tagging.tokens import overlap
from pipeline.tasks.extract import left_unread as left_unread

Place = tuple[int, int, int]  # a step, and the offsets in it
ADDED = "added"  # in an edit, beside the fields


@dataclass(frozen=True)
class Revision:
    results: dict[str, Any]  # the columns that follow from the measures; empty where no line changes one
    edits: dict[Line, Edit]  # of the lines that change something
    problems: dict[Line, str]
    places: dict[Line, Place]  # of the lines that fit


def revise(row: Mapping[str, Any], lines: Sequence[Line]) -> Revision:
    return _Reviser(row).revise(lines)


def step_of(line: Line, steps: Sequence[str]) -> int:
    if (number := cells.index("step", line.cells["step"])) >= len(steps):
        raise Misfit(f"the recipe has no step {number}: it has {len(steps)}, counted from 0")
    return number


def _place(measure: Measure) -> Place:
    return measure.step, measure.char_start, measure.char_end


class _Reviser:
    def __init__(self, row: Mapping[str, Any]) -> None:
        self._row, self._steps = row, row["steps"]
        self._before = [from_row(measure) for measure in row["measures"]]
        self._found = {_place(measure): measure for measure in self._before}
        self._problems: dict[Line, str] = {}

    @cached_property
    def _selection(self) -> Selection:
        return grammar.select(self._steps, self._row["title"], self._row["language"])

    def revise(self, lines: Sequence[Line]) -> Revision:
        named: dict[Line, tuple[Measure, Edit]] = {}
        for line in lines:
            with self._reporting(line):
                named[line] = self._read(line)
        # A line that fails may take with it another that counts on it, as a heat does on the line that adds it.
        after = None
        while after is None:
            named = {line: change for line, change in named.items() if line not in self._problems}
            after = self._apply(named)
        for line, (measure, edit) in named.items():
            with self._reporting(line):
                self._check_derived(line, edit, measure, after)
        edits = {line: edit for line, (measure, edit) in named.items() if self._is_change(measure, edit)}
        struck = [_place(measure) for measure, edit in named.values() if edit.get("role") == NONE]
        results = self._results(after, struck) if edits else {}
        return Revision(results, edits, self._problems, {line: _place(named[line][0]) for line in named})

    @contextmanager
    def _reporting(self, *lines: Line) -> Iterator[None]:
        try:
            yield
        except Misfit as misfit:
            self._problems |= dict.fromkeys(lines, str(misfit))

    def _is_change(self, measure: Measure, edit: Edit) -> bool:
        return bool(edit) and (_place(measure) in self._found or edit.get("role") != NONE or self._is_unread(measure))

    def _read(self, line: Line) -> tuple[Measure, Edit]:
        place = self._locate(line)
        measure = self._found.get(place) or self._new(line, place)
        edit = edit_of(line, measure, self._before, self._steps[measure.step])
        if place in self._found or measure.role == NONE:
            return measure, edit
        return measure, {ADDED: True, "role": measure.role, **edit}

    def _locate(self, line: Line) -> Place:
        number, text = step_of(line, self._steps), line.cells["text"]
        written = {(number, *span) for span in cells.places(text, self._steps[number])}
        known = {p for p, m in self._found.items() if p in written or (p[0] == number and cells.says(text, m.text))}
        if not known and not written:
            raise Misfit("its text is not in that step")
        if len(known | written) > 1 and "char_start" in line.cells:
            start = cells.index("char_start", line.cells["char_start"])
            if settled := [place for place in (*known, *written) if place[1] == start]:
                return settled[0]
        free = {place for place in written if not any(overlap(Unread(*place), m) for m in self._before)}
        if len(found := sorted(known or free or written)) > 1:
            starts = " or ".join(str(start) for _, start, _ in found)
            raise Misfit(f"its text is in that step {len(found)} times; set char_start to {starts}")
        return found[0]

    def _new(self, line: Line, place: Place) -> Measure:
        """With whatever value the grammar can read in exactly these words."""
        if (role := role_of(line)) is None:
            raise Misfit("no measure with that text was found; give it a role to add it")
        step, start, end = place
        text = self._steps[step][start:end]
        bare = Measure(step, start, end, text, KIND_OF.get(role, NONE), role, found_by="correction")
        if role == NONE:
            _refuse_overlap(bare, self._before)
            return bare
        read = grammar.read_quote(self._steps, step, start, end, role, self._selection)
        if read and _digits(read.text) == _digits(text):
            return replace(read, char_start=start, char_end=end, text=text, found_by=bare.found_by)
        if not line.cells.keys().isdisjoint(("value_min", "value_max", "level")):
            return bare
        if read:
            raise Misfit(f"its text is only a part of {read.text!r}")
        if _digits(text) or bare.kind == "temperature":
            raise Misfit("its value cannot be read; give value_min, value_max and unit, or a level")
        return replace(bare, flags=("vague",))

    def _apply(self, named: Mapping[Line, tuple[Measure, Edit]]) -> list[Measure] | None:
        """The measures afterwards, or None if that has shown another line not to fit."""
        by_place: dict[Place, dict[Line, Edit]] = {}
        for line, (measure, edit) in named.items():
            if edit:
                by_place.setdefault(_place(measure), {})[line] = edit
        after, known_problems = dict(self._found), len(self._problems)
        heats: dict[Place, str | None] = {}
        for place, edits in by_place.items():
            with self._reporting(*edits):
                edit = _merged(edits)
                if edit.get("role") == NONE:
                    after.pop(place, None)
                    continue
                after[place] = edited(named[next(iter(edits))][0], {k: v for k, v in edit.items() if k != ADDED})
                heats |= {place: edit["heat_text"]} if "heat_text" in edit else {}
        ordered = [after[place] for place in sorted(after)]
        temperatures = {_place(m): index for index, m in enumerate(ordered) if m.kind == "temperature"}
        for index, measure in enumerate(ordered):
            with self._reporting(*by_place.get(place := _place(measure), ())):
                if place not in self._found:
                    _refuse_overlap(measure, ordered)
                heat = None if measure.heat is None else temperatures.get(_place(self._before[measure.heat]))
                if place in heats:
                    heat = _heat_named(cell, measure, ordered) if (cell := heats[place]) else None
                ordered[index] = measure if heat == measure.heat else replace(measure, heat=heat)
        return ordered if len(self._problems) == known_problems else None

    def _check_derived(self, line: Line, edit: Edit, before: Measure, after: Sequence[Measure]) -> None:
        """A cell may be that of either result, since the file may be an export of the corrected output."""
        now = next((measure for measure in after if _place(measure) == _place(before)), None)
        if now is None:
            return
        if "kind" in line.cells and cells.plain(line.cells["kind"]).lower() not in (before.kind, now.kind):
            raise Misfit("kind follows from the role, so its edit is left out; edit role")
        for name in filter(line.cells.__contains__, DERIVED):
            is_of_heat = name.startswith("heat_")
            values = [_derived(name, before, self._before), _derived(name, now, after)]
            is_alone = "heat_text" not in edit if is_of_heat else edit.keys().isdisjoint(VALUE)
            if is_of_heat and now.heat is not None and after[now.heat] not in self._before:
                is_alone = False  # the temperature's own line has changed it
            if is_alone and not any(cells.shows(line.cells[name], value) for value in values):
                instead = "heat_text, or the temperature's own line" if is_of_heat else "value_min, value_max and unit"
                raise Misfit(f"{name} is derived, so its edit is left out; edit {instead}")

    def _results(self, after: Sequence[Measure], struck: Sequence[Place]) -> dict[str, Any]:
        added = [_place(measure) for measure in after if _place(measure) not in self._found]
        error = self._error_without([Unread(*place) for place in (*added, *struck)])
        was_in_oven = set(self._in_oven_at_no_known_heat())
        in_oven = {index for index, m in enumerate(after) if m.heat is None and _place(m) in was_in_oven}
        return kitchen.work_out(self._steps, self._selection.language, after, in_oven, not error) | {
            "status": "partial" if error else "ok",
            "error": error,
            "measures": list(map(to_row, after)),
        }

    def _in_oven_at_no_known_heat(self) -> Iterator[Place]:
        """A row does not list these times, but each has left a stage."""
        stages = Counter((stage["step"], stage["seconds_min"], stage["until"]) for stage in self._row["oven_stages"])
        times = [m for m in self._before if m.role == "cook" and counts(m) and "preheat" not in m.flags]
        set_by_oven = [m for m in times if m.heat is not None and self._before[m.heat].role == "oven"]
        for time in (*set_by_oven, *(m for m in times if m.heat is None)):
            stages[stage := (time.step, length(time)[0], time.until and time.until.text)] -= 1
            if time.heat is None and stages[stage] >= 0:
                yield _place(time)

    def _is_unread(self, measure: Measure) -> bool:
        return self._error_without([Unread(*_place(measure))]) != self._row["error"]

    def _error_without(self, settled: Sequence[Unread]) -> str | None:
        """What was left unread no longer makes the row partial once a line has said what it is."""
        error = self._row["error"]
        if not error or not settled:
            return error
        for unread in (self._selection.unread, *([place] for place in settled)):
            if (said := left_unread(self._steps, unread)) and error.endswith(said):
                left = [figure for figure in unread if not any(overlap(figure, place) for place in settled)]
                return (error.removesuffix(said) + (left_unread(self._steps, left) or "")).removesuffix("; ") or None
        return error


def _digits(text: str) -> str:
    return "".join(sign for sign in text if sign.isnumeric())


def _merged(edits: Mapping[Line, Edit]) -> Edit:
    merged: dict[str, Any] = {}
    for edit in edits.values():
        for name, value in edit.items():
            if merged.setdefault(name, value) != value:
                raise Misfit(f"{' and '.join(line.place for line in edits)} disagree on its {name}")
    return merged


def _refuse_overlap(new: Measure, measures: Sequence[Measure]) -> None:
    for other in measures:
        if _place(other) != _place(new) and overlap(new, other):
            raise Misfit(f"its text overlaps the measure {other.text!r}; correct that one, or remove it first")


def _heat_named(cell: str, time: Measure, measures: Sequence[Measure]) -> int:
    """Of several with that text: the nearest in the time's own step, else the last before it, else the next."""

    def distance(index: int) -> tuple[bool, bool, int]:
        heat = measures[index]
        if heat.step == time.step:
            return False, False, abs(heat.char_start - time.char_start)
        return True, heat.step > time.step, index if heat.step > time.step else -index

    heats = {n: cells.plain(m.text).casefold() for n, m in enumerate(measures) if m.kind == "temperature"}
    if named := [index for index, text in heats.items() if text == cells.plain(cell).casefold()]:
        return min(named, key=distance)
    known = ", ".join(dict.fromkeys(repr(measures[index].text) for index in heats)) or "none"
    raise Misfit(f"its heat_text {cell!r} is no temperature of the recipe, which has {known}")


def _derived(name: str, measure: Measure, measures: Sequence[Measure]) -> float | None:
    if not name.startswith("heat_"):
        return getattr(measure, name)
    return None if measure.heat is None else getattr(measures[measure.heat], name.removeprefix("heat_"))

"""Pairs found measures with labels, and counts what is right."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pipeline.tuning.labels import Label, Labelled

Found = dict[str, Any]  # a measure as it stands in a row


@dataclass(frozen=True)
class Pair:
    label: Label | None
    found: Found | None

    @property
    def value_right(self) -> bool:
        if self.label is None or self.found is None:
            return False
        name, slack = ("celsius", 1.0) if self.label.kind == "temperature" else ("seconds", 0.5)
        bounds = (self.label.low, self.found[f"{name}_min"]), (self.label.high, self.found[f"{name}_max"])
        near = all(a == b if a is None or b is None else abs(a - b) <= slack for a, b in bounds)
        return near and self.label.level == self.found["level"]

    @property
    def full_right(self) -> bool:
        return bool(self.label and self.found and self.value_right and self.label.role in (None, self.found["role"]))


@dataclass(frozen=True)
class TimerMark:
    label: Label
    field: str
    right: bool
    wanted: str | None
    given: str | None


def pair_up(recipe: Labelled, measures: Sequence[Found]) -> Iterator[Pair]:
    """Each label takes one overlapping measure of its kind, with the same value where there is a choice."""
    free = list(measures)
    for label in recipe.labels:
        pairs = [
            Pair(label, found)
            for found in free
            if (found["step"], found["kind"]) == (label.step, label.kind)
            and max(found["char_start"], label.char_start) < min(found["char_end"], label.char_end)
        ]
        best = max(pairs, key=lambda pair: pair.value_right, default=Pair(label, None))
        free = [found for found in free if found is not best.found]
        yield best
    if recipe.exhaustive:
        yield from (Pair(None, found) for found in free)


def score(recipes: Sequence[Labelled], results: Sequence[Sequence[Found]]) -> dict[str, dict[str, float]]:
    """Value F1 and full F1 (value and role): for all measures, by language and by role."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    counts["all"] = Counter()
    for recipe, measures in zip(recipes, results, strict=True):
        groups = _groups(recipe)
        for pair in pair_up(recipe, measures):
            # In a role's line, a wrong role counts against the role that was missed and the one that was given.
            for side, role in (
                ("labelled", pair.label and pair.label.role),
                ("found", pair.found and pair.found["role"]),
            ):
                if pair.label if side == "labelled" else pair.found:
                    for group in (*groups, f"role {role}"):
                        counts[group].update({side: 1, "value": int(pair.value_right), "full": int(pair.full_right)})
    return {
        group: {"labelled": n["labelled"]}
        | {name: n[name] / max(n["labelled"] + n["found"], 1) for name in ("value", "full")}
        for group, n in sorted(counts.items())
    }


def timer_marks(recipe: Labelled, measures: Sequence[Found]) -> Iterator[TimerMark]:
    """One for each labelled field of each timer. A time that was not found is wrong in all of them."""
    partners = [pair.found for pair in pair_up(recipe, measures) if pair.label]
    for label, found in zip(recipe.labels, partners, strict=True):
        step = recipe.record.steps[label.step]
        for name, wanted in label.links.items():
            given: Any = found and found[name]
            if wanted is None or given is None:
                right = wanted is given
            else:
                right = partners[wanted] is measures[given] if name == "heat" else _same_quote(wanted, given, step)
            if name == "heat":
                words = wanted is not None and recipe.labels[wanted].text, given is not None and measures[given]["text"]
            else:
                words = wanted and step[slice(*wanted)], given and given["text"]
            yield TimerMark(label, name, found is not None and right, words[0] or None, words[1] or None)


def _same_quote(wanted: tuple[int, int], given: Found, step: str) -> bool:
    """It overlaps the labelled words wherever they stand in the step, and is at most twice as long, plus ten."""
    places = re.finditer(re.escape(step[slice(*wanted)]), step, re.IGNORECASE)
    overlaps = any(given["char_start"] < place.end() and place.start() < given["char_end"] for place in places)
    return overlaps and len(given["text"]) <= 2 * (wanted[1] - wanted[0]) + 10


def score_timers(recipes: Sequence[Labelled], results: Sequence[Sequence[Found]]) -> dict[str, dict[str, float]]:
    """The share of timers that is right in each field: of all, and by language."""
    marks: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for recipe, measures in zip(recipes, results, strict=True):
        for mark in timer_marks(recipe, measures):
            for group in _groups(recipe):
                marks[group][mark.field].append(mark.right)
    return {
        group: {"labelled": max(map(len, fields.values()))} | {name: fmean(each) for name, each in fields.items()}
        for group, fields in sorted(marks.items())
    }


def _groups(recipe: Labelled) -> list[str]:
    return ["all", f"language {(recipe.record.language or '?')[:2].lower().replace('nb', 'no')}"]


def model_changes(
    recipes: Sequence[Labelled], by_rules: Sequence[Sequence[Found]], with_model: Sequence[Sequence[Found]]
) -> dict[str, dict[str, int]]:
    """How often the model struck out, added or changed a measure, and whether the labels agree."""
    changes = {change: {"rightly": 0, "wrongly": 0} for change in ("struck out", "added", "changed the role")}
    for recipe, *sides in zip(recipes, by_rules, with_model, strict=True):
        before, after = (
            {(pair.found["step"], pair.found["char_start"]): pair for pair in pair_up(recipe, side) if pair.found}
            for side in sides
        )
        for place in before.keys() | after.keys():
            old, new = before.get(place), after.get(place)
            if old and not new:
                change, right = "struck out", not old.value_right
            elif new and not old:
                change, right = "added", new.value_right
            elif old and new and old.found and new.found and old.found["role"] != new.found["role"]:
                change, right = "changed the role", bool(new.label and new.label.role == new.found["role"])
            else:
                continue
            changes[change]["rightly" if right else "wrongly"] += 1
    return changes

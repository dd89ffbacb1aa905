"""What was found for a key, and how that becomes a row's values and spans."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pipeline.tasks.grounding import Span
from pipeline.tasks.keys import Key


@dataclass(frozen=True)
class Found:
    value: Any = None
    span: Span | None = None
    score: float = float("-inf")  # how sure the model was that it is stated
    problem: str | None = None
    parts: tuple["Found", ...] = ()  # one for each key of an object, or the items of a list

    @property
    def is_empty(self) -> bool:
        return self.value is None and not self.problem and all(part.is_empty for part in self.parts)

    @property
    def identity(self) -> Any:
        """Equal for two items of which a list takes only one."""
        own = " ".join(self.value.casefold().split()) if isinstance(self.value, str) else self.value
        return own, self.problem, tuple(part.identity for part in self.parts)


def nothing(key: Key) -> Found:
    return Found(parts=tuple(map(nothing, key.parts)) if key.type == "object" else ())


def merge(key: Key, found: Sequence[Found]) -> Found:
    """Of the parts of a long text: the surest value, and the items of all."""
    if key.type == "object":
        return Found(parts=tuple(merge(part, [one.parts[n] for one in found]) for n, part in enumerate(key.parts)))
    if key.type == "list":
        items: dict[Any, Found] = {}
        for item in (item for one in found for item in one.parts):
            items.setdefault(item.identity, item)
        problem = next((one.problem for one in found if one.problem), None)
        return Found(problem=problem, parts=tuple(items.values())[: dict(key.limits).get("maxItems")])
    return max(found, key=lambda one: (one.value is not None, not one.is_empty, one.score))


def moved(found: Found, offset: int) -> Found:
    span = found.span and (found.span[0] + offset, found.span[1] + offset)
    return replace(found, span=span, parts=tuple(moved(part, offset) for part in found.parts))


def values_and_spans(key: Key, found: Found) -> tuple[Any, Any]:
    if not key.parts:
        return found.value, found.span and {"char_start": found.span[0], "char_end": found.span[1]}
    if key.nullable and found.is_empty:
        return None, None
    if key.type == "list":
        items = [values_and_spans(key.parts[0], item) for item in found.parts]
        items = [item for item in items if item[0] is not None]
        return [value for value, _ in items], [span for _, span in items]
    pairs = {part.name: values_and_spans(part, one) for part, one in zip(key.parts, found.parts, strict=True)}
    return {name: value for name, (value, _) in pairs.items()}, {name: span for name, (_, span) in pairs.items()}


def problems(key: Key, found: Found, path: str = "") -> Iterator[str]:
    """All that makes the values incomplete, or other than the schema wants."""
    if found.problem:
        yield f"{path} {found.problem}"
    elif key.required and not key.parts and found.value is None:
        yield f"{path} is required, and the text does not state it"
    if key.parts and path and not key.required and found.is_empty:
        return
    if key.type == "list":
        if len(found.parts) < (least := dict(key.limits).get("minItems", 0)):
            yield f"{path} has fewer items than its minItems of {least}"
        for item in found.parts:
            yield from problems(key.parts[0], item, path)
    elif key.type == "object":
        for part, one in zip(key.parts, found.parts, strict=True):
            yield from problems(part, one, f"{path}.{part.name}".lstrip("."))

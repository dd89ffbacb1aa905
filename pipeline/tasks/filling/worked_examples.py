"""The user's worked cases, checked against the keys: a wrong one would teach every answer its mistake."""

from collections.abc import Sequence
from typing import Any

from pipeline.errors import UsageError
from pipeline.tasks.filling.briefing import Example
from pipeline.tasks.filling.validation import checked
from pipeline.tasks.keys import Key

MAX_EXAMPLES = 16


def read_examples(root: Key, cases: Sequence[Any]) -> list[Example]:
    if len(cases) > MAX_EXAMPLES:
        raise UsageError(f"--examples takes up to {MAX_EXAMPLES} cases, and was given {len(cases)}.")
    return [_example(root, case, f"--examples: case {n}") for n, case in enumerate(cases, 1)]


def _example(root: Key, case: Any, where: str) -> Example:
    names = [key.name for key in root.parts]
    if not isinstance(case, dict) or not isinstance(case.get("text"), str) or not case["text"].strip():
        raise UsageError(f'{where} must be like {{"text": "...", "values": {{"{names[0]}": ...}}}}.')
    values = case.get("values")
    if not isinstance(values, dict):  # they may stand beside the text, as in a table
        values = {name: case[name] for name in names if name in case}
        if not values:
            raise UsageError(f"{where} has no values, and no field named like a key, such as {names[0]}.")
    return case["text"], _value(root, values, where)


def _value(key: Key, value: Any, where: str) -> Any:
    if key.type == "object" and isinstance(value, dict | None):
        if unknown := (value or {}).keys() - {part.name for part in key.parts}:
            raise UsageError(f"{where} has {min(map(str, unknown))}, which is not a key.")
        return {part.name: _value(part, (value or {}).get(part.name), where) for part in key.parts}
    if key.type == "list" and isinstance(value, list | tuple | None):
        return [_value(key.parts[0], item, where) for item in value or ()]
    if value is None:
        return None
    typed, problem = (None, f"is no {key.type}") if key.parts else checked(key, value)
    if problem:
        raise UsageError(f"{where} gives {key.name} as {value!r:.60}, which {problem}.")
    return value if key.type == "float" and type(value) is int else typed

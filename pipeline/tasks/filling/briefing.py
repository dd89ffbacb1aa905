"""What the model is told before each text: the job, the keys, and the user's worked cases."""

from collections.abc import Iterator, Sequence
from typing import Any

from pipeline.engines.types import Briefing
from pipeline.store.writers import to_json
from pipeline.tasks.keys import Key

Example = tuple[str, dict[str, Any]]  # a text and its values

# Other words need a new calibration: see `stated`. Worked cases of our own, on other keys, were no gain.
_INSTRUCTION = "Extract these keys from the user's text as JSON. Use null where the text does not say."
_TYPE_WORDS = {"str": "text", "int": "whole number", "long": "whole number", "float": "number", "bool": "true or false"}
_TYPE_WORDS |= {"date": "date", "time": "time of day", "datetime": "date and time", "object": "object"}


def brief(root: Key, examples: Sequence[Example]) -> Briefing:
    lines = filter(None, [_INSTRUCTION, root.description, *_lines(root.parts, "")])
    return Briefing("\n".join(lines), tuple((text, to_json(values)) for text, values in examples))


def walk(key: Key) -> Iterator[Key]:
    yield key
    for part in key.parts:
        yield from walk(part)


def _lines(keys: Sequence[Key], indent: str) -> Iterator[str]:
    for key in keys:
        inner = key.parts[0] if key.type == "list" else key
        choices = (choice if isinstance(choice, str) else to_json(choice) for choice in inner.choices)
        kind = "list of " * (inner is not key) + (" or ".join(choices) or _TYPE_WORDS[inner.type])
        description = " ".join(dict.fromkeys([key.description, inner.description])).strip()
        yield f"{indent}- {key.name} ({kind}) {description}".rstrip()
        yield from _lines(inner.parts, indent + "  ")

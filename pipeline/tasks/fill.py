"""fill: code writes the JSON skeleton, and the model only the values."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pipeline.engines.types import Answer, Prompt, Sampling, Turn
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.store import schema
from pipeline.tasks import grounding
from pipeline.tasks.keys import Key, literal, parse_keys
from pipeline.tasks.task import digest

_GROUNDED_CHARACTERS = 8000  # the pattern grows with the text
_TYPE_WORDS = {"str": "text", "int": "whole number", "float": "number", "bool": "true or false"}


class Fill:
    folder = "filled"
    quick = False

    def __init__(self, model: Model, keys: Sequence[str], grounded: bool, cap: int, seq_length: int | None) -> None:
        self.keys = parse_keys(keys)
        self.grounded, self.cap = grounded, cap
        self.schema = schema.filled({key.name: key.type for key in self.keys})
        self.instructions = "\n".join(
            ["Extract these keys from the user's text as JSON. Use null where the text does not say."]
            + [
                f"- {key.name} ({' or '.join(key.choices) or _TYPE_WORDS[key.type]}) {key.description}".rstrip()
                for key in self.keys
            ]
        )
        options = digest(self.instructions, self.grounded, self.cap, seq_length)
        self.version = f"{model.label} + fill {options[:12]}"

    def fingerprint(self, record: Record) -> str:
        return digest(record.text)

    def select(self, record: Record) -> tuple[None, list[Prompt]]:
        text = record.text or ""
        if not text.strip() or self._too_long(text):
            return None, []
        turns: list[Turn] = []
        for key in self.keys:
            lead = "" if turns else f'{{"id": {_json(record.id[:64])},'
            # The comma or brace belongs to the value's pattern: models end a string with one token such as `",`,
            # and with that token barred they would rather run on than close it.
            end = r"\}" if key is self.keys[-1] else ","
            pattern = f" ({'|'.join(filter(None, ['null', self._pattern(key, text)]))}){end}"
            cap = self.cap if _is_free_text(key) else 24 + max((len(_json(c).encode()) for c in key.choices), default=0)
            turns.append(Turn(Sampling(cap, pattern=pattern), f"{lead} {_json(key.name)}:", close='",'))
        return None, [Prompt(text, tuple(turns), prefix=self.instructions, chat=True)]

    def parse(self, record: Record, state: None, answers: Sequence[Answer], counts: Counter[str]) -> dict[str, Any]:
        text = record.text or ""
        if self._too_long(text):
            return {"status": "error", "error": f"--grounded takes texts of up to {_GROUNDED_CHARACTERS} characters"}
        if not answers:
            return {"status": "ok"}
        if answers[0].error:
            return {"status": "error", "error": answers[0].error}
        values, spans, cut = {}, {}, []
        for key, written in zip(self.keys, answers[0].texts, strict=True):
            values[key.name], whole = read_value(written)
            spans[key.name] = _span(values[key.name], text) if self.grounded and _is_quotable(key) else None
            cut += [] if whole else [key.name]
        error = f"cut at {self.cap} tokens: {', '.join(cut)}; raise --max-value-tokens" if cut else None
        return {"status": "partial" if cut else "ok", "error": error, "values": values, "spans": spans}

    def _too_long(self, text: str) -> bool:
        return self.grounded and len(text) > _GROUNDED_CHARACTERS

    def _pattern(self, key: Key, text: str) -> str:
        if not self.grounded or not _is_quotable(key):
            return key.pattern
        if key.type == "str":
            return f'"({grounding.passages(text)})"'
        numbers = {number for number, _ in grounding.numbers(text)}
        return "|".join(literal(number) for number in sorted(numbers) if re.fullmatch(key.pattern, number))


def read_value(written: str) -> tuple[Any, bool]:
    """A value from what the model wrote, and whether it was whole. A cut string keeps its complete characters."""
    written = written.strip()
    try:
        value, whole = json.JSONDecoder().raw_decode(written)[0], True
    except ValueError:
        begun = re.match(r'"(?:[^"\\]|\\[^u]|\\u\w{4})*', written.rstrip("\ufffd"))
        value, whole = (json.loads(begun[0] + '"', strict=False) or None) if begun else None, False
    # An escape can spell half of a surrogate pair, which Parquet cannot hold.
    return value.encode(errors="ignore").decode() if isinstance(value, str) else value, whole


def _json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _is_free_text(key: Key) -> bool:
    return key.type == "str" and not key.choices


def _is_quotable(key: Key) -> bool:
    return key.type != "bool" and not key.choices


def _span(value: Any, text: str) -> dict[str, int] | None:
    span = None if value is None else grounding.span_of(value, text)
    return {"char_start": span[0], "char_end": span[1]} if span else None

"""The keys of `fill`: `name[:type][=description]`, and the values that each may take."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from pipeline.errors import UsageError

MAX_KEYS = 64
TYPES = {
    "str": r'"([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+"',
    "int": r"-?(0|[1-9][0-9]{0,8})",  # fits int32
    "float": r"-?(0|[1-9][0-9]{0,11})(\.[0-9]{1,8})?",
    "bool": "true|false",
}
_KEY = re.compile(r"([^:=]+)(?::([^=]*))?(?:=(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Key:
    name: str
    type: str = "str"
    choices: tuple[str, ...] = ()
    description: str = ""

    @property
    def pattern(self) -> str:
        return "|".join(f'"{literal(choice)}"' for choice in self.choices) or TYPES[self.type]


def parse_keys(specs: Iterable[str]) -> tuple[Key, ...]:
    keys = tuple(_parse(spec) for spec in specs)
    names = [key.name for key in keys]
    if not 0 < len(keys) <= MAX_KEYS:
        raise UsageError(f"--keys takes 1 to {MAX_KEYS} keys, such as --keys city,time.")
    if len(set(names)) < len(names):
        raise UsageError(f"--keys names {max(names, key=names.count)} twice.")
    if "id" in names:
        raise UsageError("--keys cannot name id: every row has its record's id already.")
    return keys


def literal(text: str) -> str:
    """A regular expression for `text` as it stands inside a JSON string."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", json.dumps(text, ensure_ascii=False)[1:-1])


def _parse(spec: str) -> Key:
    match = _KEY.fullmatch(spec.strip())
    if not match:
        raise UsageError(f"--keys takes name[:type][=description], not {spec!r}.")
    name, kind, description = ((part or "").strip() for part in match.groups())
    choices = tuple(choice.strip() for choice in kind.split("|"))
    if len(choices) > 1 and all(choices):
        return Key(name, "str", choices, description)
    if kind and kind not in TYPES:
        raise UsageError(f"The key {name} has the type {kind!r}; use {', '.join(TYPES)}, or choices such as a|b.")
    return Key(name, kind or "str", (), description)

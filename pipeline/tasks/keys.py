"""The keys of `fill`, and their short form: `name[:type][=description]`."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pipeline.errors import UsageError

MAX_KEYS = 64
_TYPES = ("str", "int", "float", "bool")
_KEY = re.compile(r"([^:=]+)(?::([^=]*))?(?:=(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Key:
    name: str
    type: str = "str"  # one of _TYPES; or, from a schema, long, date, time, datetime, object or list
    choices: tuple[Any, ...] = ()
    description: str = ""
    parts: tuple["Key", ...] = ()  # an object's keys, or a list's one kind of item
    required: bool = False  # the schema wants a value, and not null
    nullable: bool = False  # the schema names null
    limits: tuple[tuple[str, Any], ...] = ()  # JSON Schema's keywords, such as minimum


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
    return escaped(json.dumps(text, ensure_ascii=False)[1:-1])


def escaped(written: str) -> str:
    """A regular expression for exactly these characters."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", written)


def _parse(spec: str) -> Key:
    match = _KEY.fullmatch(spec.strip()) if isinstance(spec, str) else None
    if not match or spec.lstrip().startswith(("{", "[")):
        raise UsageError(f"--keys takes name[:type][=description], not {spec!r}; a JSON Schema goes to --schema.")
    name, kind, description = ((part or "").strip() for part in match.groups())
    choices = tuple(dict.fromkeys(choice.strip() for choice in kind.split("|") if choice.strip() != "null"))
    types = [choice for choice in choices if choice != "None"]  # any value may be null, so saying so changes nothing
    if not kind or (len(types) == 1 and types[0] in _TYPES):
        return Key(name, types[0] or "str", (), description)
    if len(types) > 1 and all(choices) and not set(types) <= set(_TYPES):
        return Key(name, "str", choices, description)
    raise UsageError(
        f"The key {name} has the type {kind!r}; use one of {', '.join(_TYPES)}, choices such as a|b, or a JSON Schema."
    )

"""Names and values as records store them, turned into plain text."""

import json
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any
from uuid import UUID

from pipeline.sources import limits
from pipeline.sources.entries import valid_utf8

Fields = dict[str, Any]

_PUNCTUATION = re.compile(r"[^\w@$]|_")
_CREDENTIALS = re.compile(r"^((?:[a-z][a-z0-9+.-]*:)?//)[^/?#]*@|^[^/?#:@\s]+:[^/?#]*@", re.IGNORECASE)
# A password that was typed in may hold `/`, `?` or `#`. A host is followed by a colon only before a port.
_RAW_CREDENTIALS = re.compile(r"^([a-z][a-z0-9+.-]*://)[^/?#:@\[]*:(?!\d*(?:[/?#]|$))[^@]*@", re.IGNORECASE)


def plain_name(name: str) -> str:
    """`recipe_instructions`, `Recipe Instructions` and `recipeInstructions` are one name."""
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", name).casefold()) or name


def scalar(value: object) -> str | None:
    """A label such as a title or an id."""
    if not isinstance(value, str):
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, dict):  # JSON-LD's values and languages, MongoDB's ids
            value = next((value[key] for key in ("@value", "alternateName", "name", "$oid") if key in value), None)
    if isinstance(value, str):
        return valid_utf8(value.strip())
    if isinstance(value, float):
        return None if value != value else str(int(value) if value.is_integer() else value)
    return str(value) if isinstance(value, int | Decimal | UUID) and not isinstance(value, bool) else None


def verbatim(value: object) -> str | None:
    """A field to be kept: text as it is, and a list or an object as JSON."""
    if value is None or isinstance(value, float):
        return scalar(value)
    if isinstance(value, bool | list | tuple | dict):
        return valid_utf8(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True))
    return valid_utf8(str(value))


def without_credentials(url: str) -> str:
    return _RAW_CREDENTIALS.sub(r"\1", _CREDENTIALS.sub(r"\1", url)) if "@" in url else url


def as_builtin(value: Any, depth: int = 0) -> object:
    """A value that holds NumPy's, pandas' or Arrow's types, with Python's own in their place."""
    if type(value) in (str, int, float) or depth > 2 * limits.NESTING:  # the caller refuses what is deeper
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "keys") and hasattr(value, "tolist") and all(isinstance(key, str) for key in value.index):
        value = dict(value)  # a row of a data frame
    if isinstance(value, Mapping):
        return {str(key): as_builtin(item, depth + 1) for key, item in value.items()}
    for method in ("tolist", "as_py"):
        if hasattr(value, method):
            value = getattr(value, method)()
    return [as_builtin(item, depth + 1) for item in value] if isinstance(value, list | tuple) else value


def kind_of(value: object) -> str:
    """A value's type, in JSON's words."""
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    kinds = {str: "a string", int: "a number", float: "a number", list: "a list", dict: "an object"}
    return kinds.get(type(value), f"a value of type {type(value).__name__}")

"""Whether a value suits its key. Pydantic checks it, with patterns that take linear time whoever wrote them."""

from datetime import date, datetime, time
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from pipeline.tasks.keys import Key

FORMATS = {
    "email": r"[A-Za-z0-9._%+-]{1,64}@[A-Za-z0-9-]{1,63}(\.[A-Za-z0-9-]{1,63})+",
    "uri": r"[a-z][a-z0-9+]{1,15}://[A-Za-z0-9._~:/?#@!$&*+,;=%-]*[A-Za-z0-9/=_-]",
    "uuid": r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
}
_TYPES: dict[str, Any] = {
    "str": str,
    "int": Annotated[int, Field(gt=-(10**9), lt=10**9)],
    "long": Annotated[int, Field(gt=-(10**18), lt=10**18)],
    "float": Annotated[float, Field(allow_inf_nan=False)],
    "bool": bool,
    "date": date,
    "time": time,
    "datetime": datetime,
}
_NAMES = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt", "pattern": "pattern"}
_NAMES |= {"multipleOf": "multiple_of", "minLength": "min_length", "maxLength": "max_length"}


@lru_cache(1024)
def validator(key: Key) -> list[TypeAdapter]:
    """One for its type, and one for each limit."""
    checks: list[TypeAdapter] = [TypeAdapter(_TYPES[key.type])]
    for word, limit in key.limits:
        field: Any = {"pattern": f"^({FORMATS[limit]})$"} if word == "format" else {_NAMES[word]: limit}
        if word == "multipleOf" and limit <= 0:
            raise ValueError("it must be above 0")
        limited: Any = Annotated[str if key.type == "str" else float, Field(**field)]
        checks.append(TypeAdapter(limited))
    return checks


def checked(key: Key, value: Any) -> tuple[Any, str | None]:
    """The value in its key's type; or None, and what is wrong with it."""
    words = [f"is no {'whole number that fits' if key.type in ('int', 'long') else key.type}"]
    words += [f"breaks {word} {limit}" for word, limit in key.limits]
    results = []
    for check, problem in zip(validator(key), words, strict=True):
        try:
            results.append(check.validate_python(value))
        except ValidationError:
            return None, problem
    if key.choices and results[0] not in key.choices:
        return None, "is none of its choices"
    return results[0], None

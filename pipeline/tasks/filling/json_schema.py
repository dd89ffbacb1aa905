"""From a JSON Schema, or a Pydantic model, to keys. What fill cannot honour is refused by name."""

from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from pydantic import PydanticUserError, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import SchemaError

from pipeline.errors import UsageError
from pipeline.tasks.filling import validation
from pipeline.tasks.keys import Key

_MOST_KEYS, _MOST_DEPTH = 256, 8
_TYPES = {"string": "str", "integer": "long", "number": "float", "boolean": "bool", "object": "object", "array": "list"}
_OF_VALUE = {str: "str", int: "long", float: "float", bool: "bool"}
_MOMENTS = {"date": "date", "time": "time", "date-time": "datetime"}
_NOTES = {"$schema", "$id", "$defs", "$comment", "definitions", "title", "description", "default", "examples"}
_NOTES |= {"example", "deprecated", "readOnly", "writeOnly", "type", "nullable", "enum", "const"}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_LIMITS = {"str": ("minLength", "maxLength", "pattern", "format"), "long": _BOUNDS, "float": _BOUNDS}
_LIMITS |= {"list": ("minItems", "maxItems")}
_STRUCTURE = {"object": ("properties", "required", "additionalProperties"), "list": ("items", "uniqueItems")}
_WIDTHS = ("int32", "int64", "float", "double")  # formats that ask for no more than the columns hold


class _DecimalsAsNumbers(GenerateJsonSchema):
    def decimal_schema(self, schema: Any) -> dict[str, Any]:
        return super().decimal_schema(schema)["anyOf"][0]


def schema_of(model: type) -> dict[str, Any]:
    """Of a Pydantic model, or another class that Pydantic understands, such as a dataclass."""
    try:
        return TypeAdapter(model).json_schema(schema_generator=_DecimalsAsNumbers)
    except PydanticUserError as error:
        raise UsageError(f"{model.__name__} has no JSON Schema: {error.message.splitlines()[0]}") from None


def read_schema(schema: Any) -> Key:
    """The object that holds all keys."""
    if not isinstance(schema, dict) or not schema.keys() & {"properties", "$ref", "allOf"}:
        raise UsageError(
            '--schema takes the JSON Schema of an object, such as {"properties": {"city": {"type": "string"}}}; '
            "a list goes in one of its properties."
        )
    root = _Reader(schema).key("", schema, "", ())
    if root.type != "object":
        raise _refusal("", "is not that of an object")
    return replace(root, nullable=False)


def _refusal(path: str, problem: str) -> UsageError:
    return UsageError(f"--schema: {path or 'the schema'} {problem}.")


class _Reader:
    def __init__(self, root: dict[str, Any]) -> None:
        self._root, self._count = root, 0

    def key(self, name: str, node: Any, path: str, within: tuple[str, ...]) -> Key:
        """`within` has the references that lead here, and an empty one for each level of nesting."""
        self._count += 1
        if self._count > _MOST_KEYS or within.count("") > _MOST_DEPTH or len(within) > 8 * _MOST_DEPTH:
            raise _refusal("", f"has more than {_MOST_KEYS} keys, or more than {_MOST_DEPTH} levels")
        if not isinstance(node, dict):
            raise _refusal(path, f'must be a schema such as {{"type": "string"}}, not {node!r:.40}')
        if (word := next((word for word in ("$ref", "allOf", "anyOf", "oneOf") if word in node), None)) is None:
            return self._plain(name, node, path, within)
        rest = {keyword: value for keyword, value in node.items() if keyword != word}
        if word == "$ref":
            if node[word] in within:
                raise _refusal(path, f"refers to itself through $ref {node[word]}, which no column can hold")
            inner, step = self._target(node[word], path), node[word]
        else:
            inner, step = _single(word, node[word], path), word
        if clash := [keyword for keyword in rest.keys() & inner.keys() - _NOTES if rest[keyword] != inner[keyword]]:
            raise _refusal(path, f"has {min(clash)} both in and beside {word}")
        self._count -= 1
        return self.key(name, inner | rest, path, (*within, step))

    def _target(self, reference: Any, path: str) -> dict[str, Any]:
        found: Any = self._root if isinstance(reference, str) and f"{reference}/".startswith("#/") else None
        for part in unquote(str(reference)).split("/")[1:]:
            found = found.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
        if not isinstance(found, dict):
            raise _refusal(path, f"has the $ref {reference}, which is not in this schema")
        return found

    def _plain(self, name: str, node: dict[str, Any], path: str, within: tuple[str, ...]) -> Key:
        kind, choices, nullable = _kind(node, path)
        if kind == "str" and str(node.get("format")) in _MOMENTS and not choices:
            kind = _MOMENTS[node["format"]]
        known = {*_NOTES, *_LIMITS.get(kind, ()), *_STRUCTURE.get(kind, ())}
        known |= {"format"} if kind in _MOMENTS.values() or node.get("format") in _WIDTHS else set()
        if unknown := [word for word in node if word not in known and not str(word).startswith("x-")]:
            raise _refusal(path, f"has {unknown[0]}, which fill cannot honour")
        if kind == "str" and node.get("format") not in (None, *validation.FORMATS):
            raise _refusal(path, f"has the format {node['format']}, which fill cannot honour")
        limits = tuple((word, node[word]) for word in _LIMITS.get(kind, ()) if word in node)
        for word, limit in limits:
            if type(limit) not in (
                (str,) if word in ("pattern", "format") else (int, float) if word in _BOUNDS else (int,)
            ):
                raise _refusal(path, f"has the {word} {limit!r:.40}, which is of the wrong type")
        key = Key(name, kind, choices, _description(name, node), nullable=nullable, limits=limits)
        if kind == "object":
            return replace(key, parts=self._properties(node, path, (*within, "")))
        if kind == "list":
            item = self.key(name, node.get("items") or {"type": "string"}, f"{path}[]", (*within, ""))
            if item.type == "list":
                raise _refusal(path, "is an array of arrays; make its items objects")
            return replace(key, parts=(item,))
        try:
            validation.validator(key)
        except (SchemaError, ValueError, TypeError, OverflowError) as error:
            named, cause = " and ".join(word for word, _ in limits), str(error).splitlines()[-1].strip()
            raise _refusal(path, f"has a {named} that fill cannot honour ({cause})") from None
        return key

    def _properties(self, node: dict[str, Any], path: str, within: tuple[str, ...]) -> tuple[Key, ...]:
        properties, required = node.get("properties"), node.get("required", [])
        if isinstance(node.get("additionalProperties"), dict) and node["additionalProperties"]:
            raise _refusal(path, "has additionalProperties, whose names no column can hold; use an array of objects")
        if not properties or not isinstance(properties, dict) or not all(n and isinstance(n, str) for n in properties):
            raise _refusal(path, "is an object without named properties; name them, or use an array of objects")
        if not isinstance(required, list) or not all(isinstance(n, str) and n in properties for n in required):
            raise _refusal(path, "must have in required a list of names of its properties")
        keys = (self.key(name, part, f"{path}.{name}".lstrip("."), within) for name, part in properties.items())
        return tuple(replace(key, required=key.name in required and not key.nullable) for key in keys)


def _single(word: str, options: Any, path: str) -> dict[str, Any]:
    """The one schema that a union comes to: a type or null, whole numbers or others, or some constants."""
    if not isinstance(options, list) or not all(isinstance(option, dict) for option in options):
        raise _refusal(path, f"must have a list of schemas in {word}")
    real = [option for option in options if option.get("type") != "null" or word == "allOf"]
    nullable = {"nullable": True} if len(real) < len(options) else {}
    if len(real) == 1:
        return real[0] | nullable
    if word != "allOf" and real and all(option.keys() & {"const", "enum"} for option in real):
        return {"enum": [choice for option in real for choice in _choices(option, path)]} | nullable
    if word == "anyOf" and real and all(option in ({"type": "integer"}, {"type": "number"}) for option in real):
        return {"type": "number"} | nullable
    raise _refusal(path, f"has {word} with several schemas, and a column has one type")


def _choices(node: dict[str, Any], path: str) -> list[Any]:
    choices = [node["const"]] if "const" in node else node.get("enum", [])
    if not isinstance(choices, list) or ("enum" in node and not choices):
        raise _refusal(path, "must have a list of values in enum")
    return choices


def _kind(node: dict[str, Any], path: str) -> tuple[str, tuple[Any, ...], bool]:
    """Its type, its choices, and whether it names null."""
    given = node.get("type", "object" if "properties" in node else "array" if "items" in node else [])
    named, choices = list(map(str, given if isinstance(given, list) else [given])), _choices(node, path)
    if unknown := set(named) - {*_TYPES, "null"}:
        raise _refusal(path, f"has the type {min(unknown)}; JSON Schema's are {', '.join(_TYPES)}")
    real = [choice for choice in choices if choice is not None]
    kinds = {_TYPES[name] for name in named if name != "null"} | {_OF_VALUE.get(type(c), "") for c in real}
    kinds -= {"long"} if "float" in kinds else set()
    if "" in kinds or len(kinds) > 1:
        raise _refusal(path, f"has several types in its {'enum' if real else 'type'}, and a column has one")
    if any(type(choice) is int and abs(choice) >= 2**53 for choice in real):
        raise _refusal(path, "has a number in its enum that is too large")
    if not kinds and named + choices:
        raise _refusal(path, "has the type null alone")
    nullable = "null" in named or len(real) < len(choices) or node.get("nullable") is True
    return min(kinds, default="str"), tuple(dict.fromkeys(real)), nullable


def _description(name: str, node: dict[str, Any]) -> str:
    """Pydantic gives every key a title, made from its name or its class. Only one that says more is of use."""
    title = str(node.get("title", ""))
    says_more = name and " " in title and title.lower() != name.lower().replace("_", " ")
    return " ".join(str(node.get("description") or (title if says_more else "")).split())

"""The declared schemas of the output."""

import pyarrow as pa

FORMAT_VERSION = "1"
FORMAT_KEY = b"recipe_measures.format"

_TEXT, _COUNT, _QUANTITY = pa.string(), pa.int32(), pa.float64()

MEASURE = pa.struct(
    [(name, _COUNT) for name in ("step", "char_start", "char_end")]
    + [(name, _TEXT) for name in ("text", "kind", "role", "level")]
    + [(f"{name}_{end}", _QUANTITY) for name in ("celsius", "seconds", "value") for end in ("min", "max")]
    + [("unit", _TEXT), ("per", _TEXT), ("flags", pa.list_(_TEXT)), ("found_by", _TEXT)]
)
SPAN = pa.struct([("char_start", _COUNT), ("char_end", _COUNT)])

# Where a record is, as against what it says. These columns stay out of the fingerprint.
PLACE = ("source_uri", "record", "id", "url")


def _schema(about: list[tuple[str, pa.DataType]], results: list[tuple[str, pa.DataType]]) -> pa.Schema:
    key = [("source_uri", _TEXT), ("record", _COUNT), ("id", _TEXT)]
    outcome, origin = [("status", _TEXT), ("error", _TEXT)], [("fingerprint", _TEXT), ("extractor", _TEXT)]
    return pa.schema(key + about + outcome + results + origin, metadata={FORMAT_KEY: FORMAT_VERSION})


RECIPES = _schema(
    [("title", _TEXT), ("language", _TEXT), ("url", _TEXT), ("steps", pa.list_(_TEXT))],
    [("measures", pa.list_(MEASURE)), ("oven_celsius", _QUANTITY)]
    + [(f"{role}_seconds_{end}", _QUANTITY) for role in ("cook", "prep", "wait") for end in ("min", "max")],
)
GENERATED = _schema([], [("prompt", _TEXT), ("text", _TEXT), ("finish_reason", _TEXT), ("prompt_cut", pa.bool_())])


def filled(types: dict[str, str]) -> pa.Schema:
    """The schema for keys of these types: str, int, float or bool."""
    arrow = {"str": _TEXT, "int": _COUNT, "float": _QUANTITY, "bool": pa.bool_()}
    values = pa.struct([(name, arrow[kind]) for name, kind in types.items()])
    return _schema([], [("values", values), ("spans", pa.struct([(name, SPAN) for name in types]))])

"""What people give as keys, and what becomes of it."""

import datetime
import enum
import json
from decimal import Decimal
from typing import Literal

import pyarrow as pa
import pydantic
import pytest

import pipeline
from pipeline.cli.main import main
from pipeline.errors import UsageError
from pipeline.model.locate import Model
from pipeline.runtime.resolve import make_task
from pipeline.settings import Settings
from pipeline.tasks.filling.files import load_examples, load_schema
from pipeline.tasks.filling.json_schema import read_schema, schema_of
from pipeline.tasks.keys import Key, parse_keys
from tests.support.processes import ROOT


def task(**options):
    return make_task(Settings.of(task="fill", **options), Model("any"))


@pytest.mark.parametrize(
    ("spec", "key"),
    [
        ("city", Key("city")),
        (" n:int = guests, all told", Key("n", "int", description="guests, all told")),
        ("course:starter|main", Key("course", choices=("starter", "main"))),
        ("n:int|null", Key("n", "int")),
        ("n:float | None", Key("n", "float")),
        ("pain:none|mild|null", Key("pain", choices=("none", "mild"))),
    ],
)
def test_keys_are_typed_and_described(spec, key):
    assert parse_keys([spec]) == (key,)


@pytest.mark.parametrize(
    "specs",
    [
        [],
        [""],
        ["a", "a"],
        ["id"],
        ["a:date"],
        ["a:x|"],
        ["a:int|str"],
        ["a:date|null"],
        ["a:date|None"],
        ["a:null"],
        ['{"a"'],
        [{}],
    ],
)
def test_wrong_keys_are_refused(specs):
    with pytest.raises(UsageError):
        parse_keys(specs)


class Course(enum.Enum):
    STARTER = "starter"
    MAIN = "main"


class Guest(pydantic.BaseModel):
    name: str = pydantic.Field(description="as on the\ninvitation")
    age: int | None = pydantic.Field(None, ge=0)


class Dinner(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid")
    id: str
    host: Guest | None
    guests: list[Guest]
    course: Course
    stars: Literal[1, 2, 3] | None = None
    day: datetime.date
    starts: datetime.time
    booked: datetime.datetime | None = None
    price: Decimal
    tags: set[str] = set()


class Tree(pydantic.BaseModel):
    branches: list["Tree"]


def test_a_pydantic_model_becomes_typed_columns():
    filling = task(schema=schema_of(Dinner))
    guest = pa.struct({"name": pa.string(), "age": pa.int64()})
    assert filling.schema.field("values").type == pa.struct(
        {"id": pa.string(), "host": guest, "guests": pa.list_(guest), "course": pa.string(), "stars": pa.int64()}
        | {"day": pa.date32(), "starts": pa.time64("us"), "booked": pa.timestamp("us"), "price": pa.float64()}
        | {"tags": pa.list_(pa.string())}
    )
    assert filling.schema.field("spans").type["guests"].type.value_type["age"].type.names == ["char_start", "char_end"]
    assert "- guests (list of object)\n  - name (text) as on the invitation\n" in filling.briefing.instructions
    assert "- course (starter or main)\n- stars (1 or 2 or 3)\n" in filling.briefing.instructions
    required = [key.name for key in filling.root.parts if key.required]
    assert required == ["id", "guests", "course", "day", "starts", "price"]


@pytest.mark.parametrize(
    ("node", "key"),
    [
        ({"type": ["integer", "null"]}, Key("a", "long", nullable=True)),
        ({"type": "number", "nullable": True, "format": "double"}, Key("a", "float", nullable=True)),
        ({"anyOf": [{"type": "integer"}, {"type": "number"}]}, Key("a", "float")),
        ({"oneOf": [{"const": "x", "title": "X"}, {"const": "y"}]}, Key("a", choices=("x", "y"))),
        ({"enum": ["x", None]}, Key("a", choices=("x",), nullable=True)),
        ({"allOf": [{"$ref": "#/definitions/flag"}], "description": "d"}, Key("a", "bool", description="d")),
        ({"description": "d", "x-note": 1}, Key("a", description="d")),
    ],
)
def test_the_ways_to_write_a_type(node, key):
    assert read_schema({"properties": {"a": node}, "definitions": {"flag": {"type": "boolean"}}}).parts == (key,)


@pytest.mark.parametrize(
    ("node", "named"),
    [
        ({"type": "str"}, "a has the type str"),
        ("string", "a must be a schema"),
        ({"type": ["string", "integer"]}, "a has several types"),
        ({"anyOf": [{"type": "string"}, {"type": "integer"}]}, "a has anyOf"),
        ({"type": "string", "not": {"const": "x"}}, "a has not"),
        ({"type": "string", "maxlength": 3}, "a has maxlength"),
        ({"type": "string", "format": "duration"}, "a has the format duration"),
        ({"type": "string", "pattern": "(?=x)"}, "a has a pattern"),
        ({"type": "integer", "minimum": "1"}, "a has the minimum"),
        ({"type": "object"}, "a is an object without"),
        ({"type": "object", "additionalProperties": {"type": "string"}}, "a has additionalProperties"),
        ({"type": "array", "prefixItems": [{}]}, "a has prefixItems"),
        ({"items": {"properties": {"b": {"if": {}}}}}, r"a\[\].b has if"),
        ({"$ref": "other.json"}, r"a has the \$ref other.json"),
        ({"$ref": "#"}, "refers to itself"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(node, named):
    with pytest.raises(UsageError, match=named):
        read_schema({"properties": {"a": node}})


def test_references_that_multiply_are_refused_at_once():
    level = {str(n): {"properties": {name: {"$ref": f"#/$defs/{n + 1}"} for name in "abcde"}} for n in range(7)}
    with pytest.raises(UsageError, match="more than 256 keys"):
        read_schema({"$ref": "#/$defs/0", "$defs": level | {"7": {"type": "string"}}})


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"city": "str"}, "JSON Schema of an object"),
        ({"type": "array", "items": {}}, "a list goes in"),
        ('{"properties": ', "not valid JSON"),
        (Tree, "refers to itself"),
        (Guest(name="Ann"), "model's class"),
        (Exception, "has no JSON Schema"),
    ],
)
def test_python_refuses_before_it_loads_a_model(keys, words):
    with pytest.raises(UsageError, match=words):
        pipeline.fill("Text.", keys)


def test_examples_join_what_is_computed_once(tmp_path):
    schema, file = load_schema(ROOT / "examples/equipment.schema.json"), ROOT / "examples/equipment.examples.jsonl"
    asked, replied = task(schema=schema, examples=load_examples(file)).briefing.examples[-1]
    assert asked.endswith("puree in a blender.") and json.loads(replied)["equipment"] == ["skillet", "blender"]
    (tmp_path / "saved.json").write_text(
        json.dumps([{"id": 1, "text": "In Köln.", "city": "Köln"}], indent=2), "utf-16"
    )
    briefing = task(keys=["city", "n:int"], examples=load_examples(tmp_path / "saved.json")).briefing
    assert briefing.examples[-1][1] == '{"city": "Köln", "n": null}'


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ({"values": {"n": 1}}, "must be like"),
        ({"text": "x"}, "has no values"),
        ({"text": "x", "values": {"m": 1}}, "has m, which is not a key"),
        ({"text": "x", "n": "many"}, "gives n as 'many'"),
    ],
)
def test_a_wrong_example_is_refused(case, words):
    with pytest.raises(UsageError, match=f"case 1 {words}"):
        task(keys=["n:int"], examples=[case])


@pytest.mark.parametrize(
    ("content", "words"), [(None, "cannot be read"), ("{", "not valid JSON"), ("null", "an object")]
)
def test_the_command_names_what_is_wrong_with_a_schema_file(tmp_path, capsys, content, words):
    if content:
        (tmp_path / "s.json").write_text(content)
    assert main(["fill", "in.txt", "-o", str(tmp_path / "out"), "--schema", str(tmp_path / "s.json")]) == 2
    assert words in capsys.readouterr().err

"""What fill makes of a model that misbehaves. tests/engines has real ones."""

import asyncio
import json
import re
from collections import Counter
from datetime import date
from types import SimpleNamespace

import pytest

from pipeline.engines.text_engine import TextEngine
from pipeline.engines.types import Completion
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.runtime import stages
from pipeline.runtime.resolve import make_task
from pipeline.settings import GENERAL_MODEL, Settings
from pipeline.tasks.filling import stated
from pipeline.tasks.filling.asking import Asker
from pipeline.tasks.filling.found import Found


class Stubborn:
    """A token is a character. Whatever the text says, it wants to write these values, and yields only to a pattern."""

    capacity, context = 8, 4000
    tokenizer = SimpleNamespace(
        chat_template=True,
        apply_chat_template=lambda messages, **_: "".join(f"{message['content']}¶" for message in messages),
        encode=lambda text, **_: list(map(ord, text)),
        decode=lambda tokens: "".join(map(chr, tokens)).replace("∅", " null"),
    )

    def __init__(self, wishes):
        self.wishes = wishes

    async def complete(self, request):
        assert len(request.tokens) + request.sampling.max_tokens <= self.context
        reply, wish = self.tokenizer.decode(request.tokens).rpartition("¶")[2], "?"
        if keys := list(re.finditer(r'"(\w+)":', reply)):
            wish = f" {json.dumps(self.wishes[keys[-1][1]])},"[len(reply) - keys[-1].end() :] or "?"
        if request.rank:  # null is one token, with its space
            first = "∅" if wish.startswith(" null") else wish[0]
            return Completion("", [], "length", 0, likeliest={ord(first): 0.0})
        if pattern := request.sampling.pattern:
            wish = next(wish[:end] for end in range(len(wish), 0, -1) if re.fullmatch(pattern, wish[:end]))
        return Completion(wish[: request.sampling.max_tokens], [], "end", 0)


def fill(text, properties, wishes, required=(), **options):
    schema = {"properties": properties, "required": list(required)}
    task = make_task(Settings("fill", schema=schema, **options), Model("any"))
    running = stages.run(task, TextEngine(Stubborn(wishes)), [Record("", 0, "", text=text)], Counter())
    return SimpleNamespace(**asyncio.run(running).to_pylist()[0])


TEXT, COUNT, DAY = {"type": "string"}, {"type": "integer"}, {"type": "string", "format": "date"}


def test_what_it_invents_is_null():
    wishes = {"city": "Quito", "time": "not specified", "guests": 15}
    row = fill("Call me at 3:15 pm.", {"city": TEXT, "time": TEXT, "guests": COUNT}, wishes)
    assert (row.status, row.values, row.spans) == ("ok", dict.fromkeys(wishes), dict.fromkeys(wishes))


def test_without_grounding_it_may_work_values_out_but_an_excuse_is_null():
    row = fill("Two couples.", {"guests": COUNT, "city": TEXT}, {"guests": 4, "city": "Not specified"}, grounded=False)
    assert (row.values, row.spans["guests"]) == ({"guests": 4, "city": None}, None)


@pytest.mark.parametrize(("course", "vegan"), [("main", True), ("dessert", False), ("main course", None), (None, True)])
def test_a_choice_or_boolean_is_the_models_judgement_and_has_no_span(course, vegan):
    keys = {"course": {"enum": ["starter", "main", "main course", "dessert"]}, "vegan": {"type": "boolean"}}
    row = fill("A starter, or a main.", keys, {"course": course, "vegan": vegan})
    assert (row.status, row.values, row.spans) == ("ok", {"course": course, "vegan": vegan}, dict.fromkeys(keys))


def test_only_a_listed_choice_can_be_written(monkeypatch):
    patterns, complete = [], Stubborn.complete

    async def watched(self, request):
        patterns.extend(filter(None, [request.sampling.pattern]))
        return await complete(self, request)

    monkeypatch.setattr(Stubborn, "complete", watched)
    assert fill("Soup.", {"course": {"enum": ["a.m.", "main"]}}, {"course": "main"}).values == {"course": "main"}
    (pattern,) = patterns
    words = ("a.m.", "arms", "main", "mains", "Soup", "")
    assert [word for word in words if re.fullmatch(pattern, f' "{word}",')] == ["a.m.", "main"]


@pytest.mark.parametrize(
    ("node", "text", "wish", "error"),
    [
        (TEXT, "Hello.", "Quito", "a is required, and the text does not state it"),
        (DAY, "Come on 3 June.", "3 June", "a is given as '3 June', which is no whole date"),
        (DAY, "Come on 03/04/2026.", "03/04/2026", "day and month could be either"),
        (COUNT | {"maximum": 10}, "We are 40.", 40, "which breaks maximum 10"),
        (COUNT, "9" * 25, 9, "no whole number that fits"),
    ],
)
def test_a_value_that_the_schema_cannot_have_is_null_and_the_row_says_why(node, text, wish, error):
    row = fill(text, {"a": node}, {"a": wish}, ["a"])
    assert (row.status, row.values) == ("partial", {"a": None}) and error in row.error


def test_an_absent_object_is_null_and_needs_nothing():
    oven = {"type": ["object", "null"], "properties": {"heat": COUNT, "mode": {"enum": ["fan"]}}, "required": ["mode"]}
    row = fill("Toss the salad.", {"oven": oven}, {"heat": 180, "mode": None})
    assert (row.status, row.values) == ("ok", {"oven": None})


@pytest.mark.parametrize(
    ("limits", "wish", "expected", "status"),
    [
        ({}, ["pan", "whisk", "pan", "pan"], ["pan", "whisk"], "ok"),
        ({}, ["pan", "ladle"], ["pan"], "ok"),
        ({}, None, [], "ok"),
        ({"type": ["array", "null"]}, None, None, "ok"),
        ({"maxItems": 1}, ["pan", "whisk"], ["pan"], "ok"),
        ({"minItems": 3}, ["pan", "whisk"], ["pan", "whisk"], "partial"),
    ],
)
def test_a_list_neither_repeats_nor_invents(limits, wish, expected, status):
    text = "Heat a pan, and whisk eggs into the Pan."
    row = fill(text, {"tools": {"items": TEXT} | limits}, {"tools": wish})
    assert (row.values["tools"], row.status) == (expected, status)
    assert [text[slice(*span.values())] for span in row.spans["tools"] or ()] == (expected or [])


@pytest.mark.parametrize(
    ("of_list", "of_item", "shown", "expected"),
    [(8, 0.5, ["pot"], ["pan", "whisk"]), (3, 3, ["pot"], []), (3, 3, [], ["pan", "whisk"]), (0, 6, [], [])],
)
def test_a_list_is_stated_if_it_is_opened_surely_for_its_examples(monkeypatch, of_list, of_item, shown, expected):
    monkeypatch.setattr(stated, "enough", lambda _, worked, real=stated.enough: real(GENERAL_MODEL, worked))
    monkeypatch.setattr(stated, "odds_of_value", lambda _: of_list)
    monkeypatch.setattr(stated, "odds", lambda *_: of_item)
    examples = ({"text": "Fill a pot.", "tools": shown},)
    row = fill("Heat a pan and whisk.", {"tools": {"items": TEXT}}, {"tools": ["pan", "whisk"]}, examples=examples)
    assert row.values["tools"] == expected


@pytest.mark.parametrize("before", [0, 255, 262, 600])
def test_a_text_longer_than_the_context_is_read_in_parts(before):
    text = "Stir it well. " * before + "Zagreb, 14.3.2026. " + "Stir it well. " * 300
    row = fill(text, {"city": TEXT, "day": DAY}, {"city": "Zagreb", "day": "14.3.2026"})
    assert (row.status, row.values) == ("ok", {"city": "Zagreb", "day": date(2026, 3, 14)})
    assert row.spans["city"]["char_start"] == 14 * before


def test_keys_that_leave_no_room_for_the_text_are_an_error():
    row = fill("Hello. " * 20, {"city": TEXT | {"description": "long " * 900}}, {})
    assert row.status == "error" and "--seq-length" in row.error


@pytest.mark.parametrize(("sure", "expected"), [(5, [None, "Hilton"]), (7, ["Hilton", None])])
def test_words_that_an_earlier_key_took_go_to_the_key_that_is_surer(monkeypatch, sure, expected):
    async def ask(self, key, reply):
        return Found() if "Hilton" in reply else Found("Hilton", (4, 10), sure if key.name == "guest" else 6)

    monkeypatch.setattr(Asker, "ask", ask)
    assert list(fill("The Hilton is full.", {"guest": TEXT, "hotel": TEXT}, {}).values.values()) == expected

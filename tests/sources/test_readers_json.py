import json

import pytest

from pipeline.records import ReadOptions
from pipeline.sources import records_from_value
from pipeline.sources.formats import json_cursor
from tests.support.readers import LINE, RECIPE, STEPS, assert_outcomes, outcomes, read

HOW_TO = [{"@type": "HowToStep", "name": "A heading", "text": step} for step in STEPS]
LD = {"@type": "Recipe", "name": "Tart", "recipeInstructions": HOW_TO}
PRETTY = json.dumps(RECIPE, indent=2)


@pytest.mark.parametrize(
    "value",
    [
        RECIPE,
        [RECIPE],
        {"INSTRUCTIONS": STEPS},
        {"Method": f"  {STEPS[0]}\r\n\r\n{STEPS[1]}\n"},
        {"method": "Baking", "instructions": STEPS},
        {"directions": [], "steps": STEPS},
        {"steps": json.dumps(STEPS)},
        {"steps": f"<ol><li>{STEPS[0]}</li>\n<li>{STEPS[1]}</li></ol>"},
        {"steps": [{"name": "", "instruction": step, "ingredients": []} for step in STEPS]},
        {"steps": [{"step": number, "description": step} for number, step in enumerate(STEPS)]},
        {"recipe_instructions": [{"title": "Heading", "text": step} for step in STEPS]},
        {"step2": STEPS[1], "step1": STEPS[0], "step10": ""},
        LD,
        {**LD, "@type": ["NewsArticle", "https://schema.org/Recipe"]},
        {**LD, "recipeInstructions": [{"@type": "HowToSection", "name": "x", "itemListElement": s} for s in HOW_TO]},
        {**LD, "recipeInstructions": [{"@type": "HowToStep", "name": step} for step in STEPS]},
        {"@graph": [{"@type": "WebPage", "title": "Home"}, LD]},
        [{"@type": "BreadcrumbList"}, LD, {"@type": "Person"}],
        {"@type": "WebPage", "mainEntity": LD},
        {"title": "My cookbook", "recipes": [RECIPE]},
        {"data": {"items": [RECIPE]}, "page": 1},
        {"k3x": RECIPE},
        {**RECIPE, "measures": [{"text": "180°C", "step": 0}]},
    ],
)
def test_a_recipe_is_found_in_any_shape(value):
    assert outcomes(read(value, "download")) == ["ok"]
    assert outcomes(records_from_value(value, "request", ReadOptions())) == ["ok"]


@pytest.mark.parametrize(
    "step",
    [
        " Rest  for\u00a05 minutes. ",
        "Cook <5 minutes, or >10 if frozen.",
        "Wait <a minute or so> and stir.",
        "Add salt & pepper, M&Ms; then salt&notes.",
        "Stir.\nThen wait.\u2028Serve.",
        "Keep *this* as 3 < 4 > 2.",
    ],
)
def test_a_step_keeps_its_characters_and_index(step):
    assert read({"directions": ["", None, step]})[0].steps == ("", "", step)


@pytest.mark.parametrize(
    ("stored", "step"),
    [
        ("<p>Bake at <b>350&deg;F</b>.</p>", "Bake at 350°F."),
        ("Bake at 350&amp;deg;F or 180&#176;C, 1&frac12;&nbsp;h.", "Bake at 350°F or 180°C, 1½\u00a0h."),
        ("&lt;p&gt;Wait &lt;5 minutes.&lt;/p&gt;", "Wait <5 minutes."),
        ("Wait 5<br/>10 guests arrive.", "Wait 5\n10 guests arrive."),
        ("Wait 1<sup>1</sup>/<sub>2</sub> hours.", "Wait 1 1/2 hours."),
        ('Add <x:link id="4">stock</x:link>.<!-- 9 min --><script>t = "5 min"</script>', "Add stock."),
        ("Half a pair: \ud83d, &#xd83d;", "Half a pair: \ufffd, \ufffd"),
    ],
)
def test_markup_is_removed(stored, step):
    assert read({"directions": [stored]})[0].steps == (step,)


@pytest.mark.parametrize(
    ("name", "value", "ids"),
    [
        ("pear%20tart.json", RECIPE, ["pear tart"]),
        ("v1.2.JSON", [RECIPE], ["v1.2"]),
        ("Pear/recipe.json", RECIPE, ["Pear"]),
        (
            "a.json",
            [RECIPE, {**RECIPE, "ID": 7}, {**RECIPE, "id": 8.0}, {**RECIPE, "id": ""}],
            ["a#0", "7", "8", "a#3"],
        ),
    ],
)
def test_ids(name, value, ids):
    assert [(record.record, record.id) for record in read(value, name)] == list(enumerate(ids))


def test_title_language_and_url():
    (record,) = read({"name": "Mac &amp; cheese ", "inLanguage": "en", "orgURL": "http://x.test/", "steps": []})
    assert (record.title, record.language, record.url) == ("Mac & cheese", "en", "http://x.test/")


@pytest.mark.parametrize(
    "value",
    [{"title": "Tea"}, {"ingredients": ["tea"]}, {"directions": None}, {"directions": [" "]}, {"@type": "Recipe"}],
)
def test_a_recipe_without_steps_is_no_error(value):
    assert [(record.record, record.steps, record.error) for record in read(value)] == [(0, (), None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("[ ]", "empty list"),
        ("{}", "no steps field"),
        ("null", "found null"),
        ("not json", "line 1, column 1"),
        ("<html>Bad gateway</html>", "not valid JSON"),
        (PRETTY[:-20], "line 5"),
        ('[{"title": "Te', "ends before"),
        ('{"name": "x"} oops', "not valid JSON"),
        ('{"title": "Tea",\n}', "line 2, column 1: not valid JSON (remove the comma"),
        (f"```json\n{PRETTY}\n```", "code fence"),
        (f"// mine\n{PRETTY}", "comments"),
        ("{'title': 'Tea'}", "double quotes"),
        (bytes(range(256)), "damaged"),
    ],
)
def test_a_broken_file_is_one_error(text, cause):
    (record,) = read(text)
    assert record.record is None
    assert cause in record.error


@pytest.mark.parametrize("chunk", [7, 1 << 18])
@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.jsonl", f'{LINE}\n\n{{"title": \n{LINE}', ["ok", "line 3", "ok"]),
        ("a.jsonl", f'[1]\n"x"\n4\n{{"a": 1}}\n{LINE}', ["a list", "a string", "a number", "--steps-field", "ok"]),
        ("a.jsonl", f'{{"directions": 5}}\r\n{LINE}\r\n', ["line 1: 'directions' is a number", "ok"]),
        ("a.jsonl", f"{{\n{LINE}\n{LINE}", ["line 1", "ok", "ok"]),
        ("a.jsonl", json.dumps([RECIPE, RECIPE], indent=1), ["ok", "ok"]),
        ("a.jsonl", json.dumps([RECIPE, RECIPE]), ["ok", "ok"]),
        ("a.json", f"{LINE}\n{{oops\n{LINE}", ["ok", "line 2", "ok"]),
        ("a", f"oops\n{LINE}\n{LINE}", ["line 1", "ok", "ok"]),
        ("a.json", f"{PRETTY}\n{PRETTY}", ["ok", "ok"]),
        ("a.json", f'[12345.5e3, {LINE},\n{{"a": [tru, "]"]}}, {LINE}]', ["a number", "ok", "line 2, column 8", "ok"]),
        ("a.json", f"[{LINE}, {LINE[:30]}", ["ok", "read no further"]),
        ("a.json", f"[{LINE}, {LINE}", ["ok", "ok", "closing bracket"]),
        ("a.json", f'{{"recipes": [{LINE}, {{"a" 1}}, {LINE}]}}', ["ok", "not valid JSON", "ok"]),
        ("a.json", f'{{"recipes": [{LINE}, 5, {{"title": "Tea"}}]}}', ["ok", "element 1", ()]),
    ],
)
def test_a_bad_record_costs_only_itself(name, text, expected, chunk, monkeypatch):
    monkeypatch.setattr(json_cursor, "_CHUNK", chunk)
    records = read(text, name)
    assert_outcomes(records, expected)
    assert [record.record for record in records] == list(range(len(expected)))


def test_an_array_recovers_from_a_stray_quote():
    assert_outcomes(read(f'[\n {LINE},\n {{"title": "9" tin"}},\n {LINE}\n]'), ["ok", "line 3", "ok"])


def test_steps_field():
    value = [{"How To": STEPS, "directions": ["Turn left."]}, RECIPE, {"title": "Tea"}]
    assert_outcomes(read(value, steps_field="how_to"), ["ok", "ok", "no field 'how_to' among 'title'"])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("\n".join(STEPS), ["ok"]),
        ([], []),
        ({"colour": "red"}, ["'colour'"]),
        (None, ["'directions'"]),
        ([RECIPE, 4, {"directions": ["a", 2]}, "\n".join(STEPS)], ["ok", "'directions'", "'directions[1]'", "ok"]),
    ],
)
def test_parsed_values(value, expected):
    assert_outcomes(records_from_value(value, "request", ReadOptions()), expected)

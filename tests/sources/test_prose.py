"""Recipes as people type and paste them. A string and a named file give the same."""

import json
import textwrap

import pytest

from pipeline.records import ReadOptions
from pipeline.sources import records_from_value
from tests.support.readers import LINE, RECIPE, STEPS, assert_outcomes, read

HEAT, ROAST = METHOD = ("Heat the oven to 220°C.", "Roast the squash for 20 minutes, until soft.")
LIST = "1 squash\n2 tbsp oil, at room temperature\nSalt"


def pasted(text):
    records = records_from_value(text, "request", ReadOptions())
    from_file = read(text, "a.txt", named=True)
    assert [(r.title, r.steps, r.error) for r in from_file] == [(r.title, r.steps, r.error) for r in records]
    return records


@pytest.mark.parametrize(
    "text",
    [
        f"Roast Squash\nPrep Time: 10 mins\nCook Time: 20 mins\nIngredients\n{LIST}\nDirections\n{HEAT}\n{ROAST}",
        f"Roast Squash\nPrep Time:\n10 mins\nCook Time:\n20 mins\nServings:\n4\n\n{LIST}\n\n{HEAT}\n\n{ROAST}",
        f"Roast Squash\nWe had this for 3 days running.\nPrep: 10 mins | Cook: 20 mins\n{LIST}\n{HEAT}\n{ROAST}",
        f"Roast Squash\nPrep time 10 mins Cook time 20 mins\nINGREDIENTS:\n{LIST}\n\n{HEAT}\n{ROAST}",
        f"Roast Squash\nprep time: 10 mins\ncook time: 20 mins\n{HEAT}\n{ROAST}",
        f"Roast Squash\n\nIngredients (for 4)\n▢ 1 squash\nMethod: {HEAT}\n{ROAST}\nPrep: 10 mins\nCook: 20 mins",
        f"Roast Squash\nPrep: 10 mins\nCook: 20 mins\nSteps\nStep 1\n{HEAT}\nStep 2\n{ROAST}\nNotes\nKeeps 3 days.",
        f"Roast Squash\nArbeitszeit 10 mins\nKochzeit 20 mins\nZutaten\n1 Kürbis\nZubereitung\n{HEAT}\n{ROAST}",
        "# Roast Squash\n\n- **Prep time:** 10 mins\n- **Cook time:** 20 mins\n\n## Ingredients\n\n- 1 squash\n\n"
        "## Method\n\n### The oven\n\n1. Heat the oven to **220°C**.\n2. Roast the [squash](x.md) for 20\n   minutes, "
        "until soft. ![2 hours](x.png)\n\n## Tips\n\nKeeps for 3 days.",
        "Roast Squash\nJump to Recipe\n4.8 from 12 votes\nIt is ready in 30 minutes.\nPrep Time 10 mins\n"
        f"Cook Time 20 mins\nIngredients 1x2x3x\n{LIST}\nInstructions\n{HEAT}\n{ROAST}\nNutrition\nCalories: 120",
        f"Roast Squash\nPréparation : 10 mins\nCuisson : 20 mins\nPréparation\n{HEAT}\n{ROAST}",
        f"---\ntitle: Roast Squash\nprep_time: 10 mins\ncook_time: 20 mins\n---\n{HEAT}\n{ROAST}",
        f"Roast Squash\n===\n\nPrep time: 10 mins\nCook time: 20 mins\n\n---\n\n"
        f"- 1 squash\n- 2 tbsp oil\n\n---\n\n{HEAT}\n\n{ROAST}",
    ],
)
@pytest.mark.parametrize("change", [("\n", "\n"), ("\n", "\r\n"), (" Time", "\xa0Time"), ("2. ", "2.\xa0")])
def test_the_title_times_and_ingredients_are_not_steps(text, change):
    (record,) = pasted(text.replace(*change))
    assert (record.title, record.steps, record.declared) == ("Roast Squash", METHOD, ("10 mins", "20 mins", None))


@pytest.mark.parametrize(
    "text",
    [
        "1. Heat the oven to 220°C.\n2. Roast for 20 minutes.",
        "1 Heat the oven to 220°C\n2 Mix it all\n3 Bake 20 minutes\nServe it hot, with cream.",
        "Preheat oven to 350\nMix flour and eggs\nBake 20 minutes",
        "preheat the oven to 350 and grease a large pan\nmix the flour, the eggs and the sugar well\nbake 20 min.",
        "Put the lid on\n20 minutes later, stir.",
        "Mix together:\n2 cups flour\n1 cup milk\nBake for 20 minutes.",
        "Prep: Heat the oven to 220°C.\nCook: Roast for 20 minutes.",
        "Cook: 20 minutes\nServe it hot, with cream.",
        "Soak the beans overnight.\nMethod:\nBoil them for 1 hour.\nNotes\nThey keep for 3 days.",
        "For the sauce:\nSimmer for 5 minutes.\nCook time will vary.",
        "[Optional] Chill for **1 hour**.",
        "Bake for 20 minutes",
        "180℃に予熱する\n20分焼く",
    ],
)
def test_a_plain_method_is_a_step_a_line(text):
    assert [(record.title, record.steps) for record in pasted(text)] == [(None, tuple(text.split("\n")))]


PARAGRAPHS = (
    "Rub the lamb with Dijon mustard and roast it at 160°C for 2 hours 30 minutes, basting now and then. Turn it once.",
    "Rest it for 20 to 25 minutes under a loose tent of foil. Meanwhile simmer the juices with 100 ml of Marsala.",
)


@pytest.mark.parametrize("width", range(32, 80, 3))
def test_wrapped_paragraphs(width):
    assert pasted("\n\n".join(textwrap.fill(text, width) for text in PARAGRAPHS))[0].steps == PARAGRAPHS
    numbered = tuple(f"{number}. {text}" for number, text in enumerate(PARAGRAPHS, 1))
    assert pasted("\n".join(textwrap.fill(text, width) for text in numbered))[0].steps == numbered


@pytest.mark.parametrize(
    "text",
    [
        "Roast for 2\nhours 30 minutes.",
        "Roast 2 hours\n30 minutes.",
        "Bake at\n180°C",
        "Bake 1\n1/2 hours",
        "Rest 20\nto 25 min",
    ],
)
def test_a_break_inside_a_figure(text):
    assert pasted(text)[0].steps == (text.replace("\n", " "),)


LD = json.dumps({"@type": "Recipe", "recipeInstructions": STEPS})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"```json\n{json.dumps(RECIPE, indent=1)}\n```", ["ok"]),
        (f"Here you are:\n~~~\n[{LINE}, {LINE}]\n~~~\nIt takes 5 minutes.", ["ok", "ok"]),
        (f"```json {LINE}```", ["ok"]),
        (f'From the source:\n<script type="application/ld+json">{LD}</script>', ["ok"]),
        (f"<script>{LD}</script>", ["ok"]),
        (repr(RECIPE), ["ok"]),
        (repr([{**RECIPE, "vegan": False, "url": None}]), ["ok"]),
        (f"'{LINE}'", ["ok"]),
        (f"{{title: 'Tart', directions: {list(STEPS)!r},}};", ["ok"]),
        ("{'directions': ['Bake for 2", ["not valid JSON"]),
        ('Look:\n```json\n{"directions": [\n```', ["line 3"]),
    ],
)
def test_json_in_a_text(text, expected):
    assert_outcomes(pasted(text), expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LINE, ["ok"]),
        (json.dumps(STEPS), ["ok"]),
        (f"{LINE}\n{LINE}", ["ok", "ok"]),
        ('{"directions": [', ["column 17"]),
    ],
)
def test_json_as_a_string(text, expected):
    assert_outcomes(records_from_value(text, "request", ReadOptions()), expected)


def test_several_recipes_in_one_file():
    text = "".join(f"# {title}\n## Ingredients\n- 1 squash\n## Method\n{HEAT}\n" for title in "AB")
    assert [(record.title, record.steps) for record in read(text, "a.md")] == [("A", (HEAT,)), ("B", (HEAT,))]


def test_each_part_may_have_its_own_method():
    text = "# Pie\n" + "".join(f"## Part\n### Ingredients\n- 1 egg\n### Method\n{step}\n" for step in METHOD)
    assert [(record.title, record.steps) for record in read(text, "a.md")] == [("Pie", METHOD)]


@pytest.mark.parametrize(
    "text",
    [
        "# Setup\n\n## Steps\n\n1. Install it.\n2. Wait 5 minutes.",
        "# Visit us\n\n## Directions\n\nWalk north for 10 minutes.",
        "# Shopping\n\n- 200 g butter\n- 1 kg flour\n\nThe shop shuts in 2 hours.",
        f"# Our format\n\n```json\n{LINE}\n```",
        "---\ntitle: About: us\n---\nWe met 3 weeks ago.",
    ],
)
def test_other_markdown_in_a_folder_is_skipped(text):
    assert read(text, "notes.md") == []


def test_fill_reads_the_same_text_a_line_at_a_time():
    lines = ["# Tart", "Ingredients", "Method", "Roast for 2", "hours."]
    assert [record.text for record in read("\n".join(lines), "a.md", wants_text=True)] == lines


@pytest.mark.parametrize("between", ["Directions", f"Ingredients\n{LIST}\nDirections", LIST])
def test_a_title_may_start_with_a_cooks_verb(between):
    (record,) = pasted(f"Roast squash with lentils\n\n{between}\n{HEAT}\n{ROAST}")
    assert (record.title, record.steps) == ("Roast squash with lentils", METHOD)

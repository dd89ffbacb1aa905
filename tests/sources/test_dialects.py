"""The same formats as other versions, apps and authors write them."""

import pytest

from tests.support.readers import outcomes, read

HEAT, BAKE = METHOD = ("Heat the oven to 180°C.", "Bake for 25 minutes.")
LISTED = f"# Flan\n## Ingredients\n- 1 egg\n## Method\n1. {HEAT}\n2. {BAKE}\n"
HEADER = "\n      Title: Flan\n\n      1 c  Sugar\n\n"
CODES = [
    'Heat the oven to [wprm-temperature value="180" unit="C"].',
    'Bake for [timer minutes="25"]25 minutes[/timer].',
]
FILES = {
    "meals.json": {"strInstructions": f"STEP 1\r\n{HEAT}\r\n\r\n2.\r\n▢\r\n{BAKE}"},
    "wprm.json": {"instructions_flat": [{"type": "tip", "text": "Keeps 2 days."}, *({"text": s} for s in CODES)]},
    "early.crumb": {"STEPS": [{"ORDER": 1, "STEP": BAKE}, {"ORDER": 0, "STEP": HEAT}]},
    "one-string.json": {"recipeInstructions": [",".join(METHOD)]},
    "stub.json": [
        {"@type": "Recipe", "name": "Flan recipe | A kitchen", "aggregateRating": {}},
        {"@type": "Recipe", "name": "Flan", "recipeInstructions": METHOD},
    ],
    "early.cook": f"// 1 hour\n> It keeps\nfor 2 days.\n\nHeat the @./parts/oven{{}} to 180°C.\n\n{BAKE}",
    "early.mmf": f"----- Recipe Extracted from Meal-Master -----\n{HEADER}  {HEAT}\n\n  {BAKE}\n{'-' * 70}\nSent.",
    "other.mmf": f"---------- Recipe via A Wizard\n{HEADER}  {HEAT}\n\n  {BAKE}\n\n  Per serving: 90 calories\n-----",
    "parts.xml": f"<recipe><steps><step><title>Oven</title><text>{HEAT}</text></step>"
    "<step>Bake for <time><qty>25</qty><timeunit>minutes</timeunit></time>.</step></steps></recipe>",
    "block.yaml": f"directions: |\n  {HEAT}\n  Bake for\n  25 minutes.\n",
    "numbers.yaml": f"steps:\n- 1: {HEAT}\n- step: 2\n  action: {BAKE}\n",
    "chowdown.md": "---\ndirections:\n- Heat the [oven](/5-min) to 180°C.\n- Bake for **25** minutes.\n---\n",
    "quote.md": f"{LISTED}\n> It keeps for 3 days.\n",
    "storage.md": f"{LISTED}## Storage\nFreeze for 3 months.\n",
    "wrapped.md": f"## Ingredients\n## Method\nHeat the oven\nto 180°C.\n\n{BAKE}",
}


@pytest.mark.parametrize("name", FILES)
def test_only_the_method_is_read(name):
    assert outcomes(read(FILES[name], name)) == [METHOD]


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("Roll, cut and twist,Chill 1,5 hours,Bake it", ("Roll, cut and twist", "Chill 1,5 hours", "Bake it")),
        ("Mix Flour,Sugar,Salt and water", ("Mix Flour,Sugar,Salt and water",)),
    ],
)
def test_commas_between_steps_with_no_full_stops(text, steps):
    assert outcomes(read({"recipeInstructions": text})) == [steps]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", LISTED.replace("\n", "\n- 🍳 Cook time: 25 min\n", 1)),
        ("a.md", f'+++\ntitle = "Flan"\ncook_time = "25 min"\n+++\n{LISTED.partition("Flan")[2]}'),
        (
            "a.xml",
            '<recipe><head><title>Flan</title><preptime type="cooking">25 min</preptime></head></recipe>',
        ),
        (
            "a.html",
            '<div class="recipe-details"><h2 itemprop="name">Flan</h2><meta itemprop="prepTime" content="PT0S">'
            '<meta itemprop="cookTime" content="25 min"><p itemprop="recipeDirections">Boil.',
        ),
    ],
)
def test_titles_and_times(name, text):
    assert [(record.title, record.declared) for record in read(text, name)] == [("Flan", (None, "25 min", None))]


@pytest.mark.parametrize(
    ("name", "top", "marks"),
    [("a.txt", "", ("", "")), ("a.md", "", ("## ", "### ")), ("a.md", "# Our recipes\n", ("## ", "### "))],
)
def test_several_recipes_in_one_text(name, top, marks):
    recipes = [("Flan", (HEAT,)), ("Pie", (BAKE,))]
    text = "".join(
        f"{marks[0]}{title}\n\n{marks[1]}Ingredients\n1 egg\n\n{marks[1]}Method\n{step}\n\n"
        for title, (step,) in recipes
    )
    assert [(record.title, record.steps) for record in read(top + text, name)] == recipes


def test_a_guide_is_not_a_recipe():
    assert read("# Setup\n## What you need\n- 1 laptop\n## Steps\n1. Install it and wait 5 minutes.", "a.md") == []


def test_a_step_that_starts_with_a_figure():
    text = f"MMMMM----- Meal-Master\n{HEADER}  350 F is the heat you want.\nMMMMM"
    assert outcomes(read(text, "a.mmf")) == [("350 F is the heat you want.",)]
    page = f"<h2>Method</h2><ol><li>{HEAT}<li><i>2</i>25 minutes will bake it.<li><b>5</b>Minuten backen.</ol>"
    assert outcomes(read(page, "a.html")) == [(HEAT, "25 minutes will bake it.", "5Minuten backen.")]


def test_an_escape_in_the_food_com_table():
    assert outcomes(read('Name,RecipeInstructions\nTea,"""Steep \\u00bd hour."""', "a.csv")) == [("Steep ½ hour.",)]


def test_a_step_of_several_paragraphs_is_whole():
    spans = "".join(f'<span style="display: block;">{step}</span>' for step in METHOD)
    boxes = "".join(f'<div class="wprm-recipe-instruction-text">{step}</div>' for step in (spans, "<b>Cool it</b>"))
    assert outcomes(read(f'<div class="wprm-recipe">{boxes}</div>', "a.html")) == [("\n".join(METHOD), "Cool it")]
    export = (
        f'<div class="recipe"><div id="name">Flan</div><ol id="recipeInstructions"><li class="instruction">{HEAT}</li>'
        f'<div class="instruction_next">{BAKE}</div></ol></div><div class="recipe"><div id="name">Air</div></div>'
    )
    assert outcomes(read(export, "a.html")) == [("\n".join(METHOD),), ()]


def test_wrapped_text_that_was_edited():
    lines = [
        "Rub the pork with salt and then with plenty of fennel, and roast it for 2",
        "hours, until a fork turns easily in",
        "the meat.",
    ]
    assert outcomes(read("\n".join(lines), "a.txt", named=True)) == [(" ".join(lines),)]


def test_headings_with_accents_that_are_stored_apart():
    assert outcomes(read("Ingre\u0301dients\n1 œuf\nPre\u0301paration\nCuire 5 minutes.", "a.txt")) == [
        ("Cuire 5 minutes.",)
    ]

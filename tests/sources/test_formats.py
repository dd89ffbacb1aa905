"""The formats of apps, APIs and note-keepers."""

import datetime
import json

import pytest

from tests.support.readers import LINE, assert_outcomes, notes, outcomes, read, workbook, zipped

HEAT, BAKE = METHOD = ("Heat the oven to 180°C.", "Bake the crème for 20–25 minutes.")
LD = {"@type": "Recipe", "name": "Flan", "totalTime": "40", "recipeInstructions": METHOD}
STUB = {"@type": "Recipe", "name": "Flan", "aggregateRating": {"ratingValue": 5}}
PARTS = [{"name": "", "steps": [{"number": 1, "step": step, "ingredients": [{"name": "egg"}]}]} for step in METHOD]
CROUTON = [{"order": 2, "isSection": False, "step": BAKE}, {"order": 1, "isSection": False, "step": HEAT}]
DOCUMENTS = {
    "spoonacular.json": {"results": [{"title": "Flan", "readyInMinutes": 40, "analyzedInstructions": PARTS}]},
    "wprm.json": [
        {
            "name": "Flan",
            "total_time": "40",
            "instructions_flat": [{"type": "group", "name": "A"}, *({"text": f"<p>{step}</p>"} for step in METHOD)],
        }
    ],
    "a.crumb": {"name": "Flan", "duration": 40, "steps": [*CROUTON, {"order": 0, "isSection": True, "step": "A"}]},
    "meals.json": {"meals": [{"strMeal": "Flan", "time": 40, "strInstructions": "\r\n".join(METHOD)}]},
    "nested.json": {"@graph": [[{"@type": "WebSite"}], [], [STUB, LD]]},
    "stub.json": [STUB, LD, STUB],
    "commas.json": LD | {"recipeInstructions": ",".join(METHOD)},
}
FILES = {name: json.dumps(value, ensure_ascii=False) for name, value in DOCUMENTS.items()} | {
    "r.csv": f'Name,TotalTime,RecipeInstructions\nFlan,40,"c(""{HEAT}"", \n""{BAKE}"")"\n',
    "a.yaml": f"title: Flan\ntotal_time: 40\nsteps:\n- &a {HEAT}\n- >-\n  Bake the crème\n  for 20–25 minutes.\n"
    f"b: *a\n",
    "b.yml": f"recipes:\n- Name: Flan\n  Time: 40\n  Method:\n    Oven: [{HEAT}]\n    Flan: [{BAKE}]\n",
    "chowdown.md": f"---\n\ntitle: Flan\ntime: 40\ndirections:\n- {HEAT}\n- {BAKE}\n---\nIt takes 5 minutes.\n",
    "a.md": f"# Flan\n\nTotal time: 40\n\n## Ingredients\n\n* 2 eggs\n\n## METHOD\n\n1. {HEAT}\n1. {BAKE}\n",
    "a.txt": f"Flan\nTotal time: 40\n\nIngredients:\n2 eggs\n\nMethod:\n{HEAT}\n{BAKE}\n",
    "Flan.cook": ">> time: 40\n= Oven\nHeat the #oven to 180°C. -- not 200°C\n\n> Keeps 2 days\n\n"
    "Bake the @&crème{1%l}[- 1 hour -]\nfor ~flan{20–25%minutes}.\n",
    "b.cook": f"---\ntitle: Flan\ntime: 40\n---\n{HEAT}\n\nBake the @crème for ~{{20–25%minutes}}.\n",
    "a.mmf": "From the list\n---------- Recipe via Meal-Master (tm) v8.05\n \n      Title: Flan\n Categories: Sweet\n\n"
    f"      2    Eggs\n           -warm\n\nMMMMM-----TOP-----\n  1 1/2 c  Sugar\n\n  {HEAT}\n\n"
    f"  Bake the crème for 20–25\n"
    "  minutes.\n\n  Total time: 40\n-----\nSent 2 hours ago\n",
    "a.xml": '<?xml version="1.0" encoding="utf-8"?>\n<cookbook><recipe><title>Flan</title><totaltime>40</totaltime>\n'
    f"<recipetext><li>{HEAT}</li>\n<li></li><li>{BAKE}</li>\n</recipetext></recipe></cookbook>",
    "b.xml": '<recipeml xmlns="x"><Recipe time="40"><head><title>Flan</title></head><directions>'
    f"<step>{HEAT}</step><step>Bake the <b>crème</b>\n  for 20–25 minutes.</step></directions></Recipe></recipeml>",
    "keeper.html": '<html><div class="recipe-details"><h2 itemprop="name">Flan</h2>'
    '<meta content="40" itemprop="totalTime">'
    f'<div itemprop="recipeDirections"><p>{HEAT}</p><p></p><p>{BAKE}</p></div><p itemprop="recipeNotes">2 days.</div>',
}


@pytest.mark.parametrize("name", FILES)
def test_a_format_reads_alike_however_it_is_saved(name):
    text, (stem, _, suffix) = FILES[name], name.partition(".")
    saved = [(text.replace("\n", ending).encode(), name) for ending in ("\n", "\r\n", "\r")]
    saved += [(text.encode(encoding), name) for encoding in ("utf-8-sig", "utf-16", "cp1252", "mac-roman")]
    for data, file in [*saved, (text.encode(), f"{stem}.{suffix.upper()}"), (zipped((name, text)), "all.zip")]:
        assert [(r.title, r.steps, r.declared[2], r.error) for r in read(data, file)] == [("Flan", METHOD, "40", None)]


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith((".md", ".txt"))])
def test_fill_gets_the_recipe_of_any_format(name):
    (record,) = read(FILES[name], name, wants_text=True)
    assert record.text.startswith("Flan\n")
    assert BAKE in record.text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", "SKU: 007\ncook_time: 1:30\nsteps: [Boil.]"),
        ("a.md", "---\nsku: 007\ncook time: 1:30\n---\n## Ingredients\n## Method\nBoil."),
        ("a.cook", ">> sku: 007\n>> cook time: 1:30\nBoil."),
        ("a.xml", '<recipe sku="007"><cooktime>1:30</cooktime><step>Boil.</step></recipe>'),
        (
            "a.html",
            '<div itemscope itemtype="http://schema.org/Recipe"><i itemprop="sku">007</i>'
            '<i itemprop="cookTime">1:30</i>'
            '<p itemprop="recipeInstructions">Boil.',
        ),
    ],
)
def test_fields_are_read_as_they_are_written(name, text):
    (record,) = read(text, name, id_field="sku", keep=("sku",))
    assert (record.id, record.kept, record.declared[1], record.steps) == ("007", (("sku", "007"),), "1:30", ("Boil.",))


def test_the_food_com_table():
    records = read('RecipeId,Name,RecipeInstructions\n7,Tea,"""Steep a 9\\"" pot."""\n8,Air,character(0)\n', "a.csv")
    assert [(record.id, record.steps) for record in records] == [("7", ('Steep a 9" pot.',)), ("8", ())]


def test_a_figure_that_is_cut_by_a_line_break_in_a_field():
    steps = read({"directions": "Roast for 2\nhours.\nRepeat step 1\nDay 2: serve"})[0].steps
    assert steps == ("Roast for 2 hours.", "Repeat step 1", "Day 2: serve")


def test_a_yaml_step_may_hold_a_colon():
    assert outcomes(read("title: Tea\nsteps:\n- To finish: steep 5 minutes", "a.yaml")) == [
        ("To finish: steep 5 minutes",)
    ]


def test_a_workbook():
    header = ["ID", "Title", "Cook time", "Directions"]
    first = [["Our puddings"], [], header, [7, "Flan", datetime.time(1, 30), "\n".join(METHOD), "a note"], [8, "Air"]]
    data = workbook([["Prices"], [1]], first, [["Method"], ["Boil._x000D_\nPour."]])
    assert [(r.id, r.declared[1], r.steps, r.error) for r in read(data, "a.xlsx")] == [
        ("7", "90 minutes", METHOD, None),
        ("8", None, (), None),
        ("a#2", None, ("Boil.", "Pour."), None),
    ]
    assert_outcomes(read(workbook([["title", "body"]]), "a.xlsx"), ["no steps column among 'title', 'body'"])
    assert read(workbook([["month", "rent"]]), "a.xlsx") == []


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "title: Tea\ndirections:\n- a\n b: [", "line 4"),
        ("a.md", "---\ndirections: [a\n---\n", "not valid YAML"),
        ("a.xml", "<recipe><step>Salt & stir</step></recipe>", "not valid XML"),
        ("a.xlsx", "title,steps", "no records"),
    ],
)
def test_a_broken_file_says_why(name, text, cause):
    assert_outcomes(read(text, name), [cause])


def test_skipped_files_are_noted_with_their_reasons():
    members = {
        "ci.yml": ("name: CI\nsteps:\n- run: sleep 5 minutes", "YAML that is not a recipe file"),
        "api.yaml": ("name: a\nmethod: GET", "YAML that is not a recipe file"),
        "chart.yaml": ("a: {{ b }}: [", "YAML that is not a recipe file"),
        "map.xml": ("<urlset><url>a</url></urlset>", "XML with no recipe"),
        "a.html": ("<p>Hello", "a page with no recipe"),
        "a.txt": ("Buy milk.", "text with no recipe's headings"),
        ".Trash/a.json": (LINE, "hidden"),
        "a.png": ("", "a kind of file that is not read"),
    }
    data = zipped(("ok.json", LINE), *((name, text) for name, (text, _) in members.items()))
    assert notes(data, "x.zip") == [(f"x.zip!{name}", "skipped", why) for name, (_, why) in members.items()]


def test_an_export_keeps_every_line_and_every_recipe():
    def recipe(title, steps):
        items = "".join(f'<li class="instruction">{step}</li>' for step in steps)
        lists = f'<p class="recipeIngredient">1 egg</p><ol id="recipeInstructions">{items}</ol>'
        return f'<div class="recipe"><div id="name">{title}</div>{lists}</div>'

    records = read(recipe("Flan", ["For the top:", BAKE]) + recipe("Egg", []), "a.html")
    assert [(record.title, record.steps) for record in records] == [("Flan", ("For the top:", BAKE)), ("Egg", ())]


def test_markdown_may_list_its_ingredients_in_front_matter():
    assert outcomes(read(f"---\ntitle: Flan\ningredients: [egg]\n---\n{HEAT}\n\n{BAKE}", "a.md")) == [METHOD]

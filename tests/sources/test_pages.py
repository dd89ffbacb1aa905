"""Saved pages, by each kind of markup."""

import html
import json

import pytest

from tests.support.readers import assert_outcomes, outcomes, read

HEAT, BAKE = METHOD = ("Heat the oven to 180°C.", "Bake the flan for 25 minutes, until set.")
ITEMS = f"<li>{HEAT}</li>\n<li>Bake the <a href='/f'>flan</a> for\n  <b>25 minutes</b>, until set.</li>"
LIST = "<ul><li>200 g sugar<li>500 ml milk<li>1 tsp vanilla<li>4 eggs</ul>"
LD = json.dumps({"@type": "Recipe", "name": "Flan", "recipeInstructions": METHOD})
STUB = '{"@type": "Recipe", "name": "Flan", "aggregateRating": {}}'


def page(body):
    return (
        "<!DOCTYPE html><title>Flan | A kitchen</title><nav><a href='/m'>Method</a><p>Cook 5 minutes a day.</nav>"
        f"<main><h1>Flan</h1><p>We have made this for 3 years.</p>{body}</main><footer>Open 24 hours a day.</footer>"
    )


def script(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    "body",
    [
        script(STUB) + script(LD),
        script(LD[:-2] + ",],}"),
        script(LD.replace('", "', '" "')),
        script(LD + "}"),
        script(html.escape(LD)),
        script(LD.replace('{"', '{ // by the theme\n"')),
        script(STUB) + f"<div class='x-instructions'><ol>{ITEMS}</ol></div>",
        '<div itemscope itemtype="https://schema.org/Recipe"><p itemscope itemprop="author">'
        '<i itemprop="name">Ann</i></p>'
        f'<h2 itemprop="name">Flan</h2><div itemprop="recipeInstructions"><h3>Method</h3>{HEAT}<br>{BAKE}</div></div>',
        "".join(
            f'<div itemprop="recipeInstructions" itemscope><i itemprop="name">A</i><p itemprop="text">{step}</div>'
            for step in METHOD
        ),
        f'<div typeof="schema:Recipe"><b property="schema:name">Flan</b>'
        f'<ol property="schema:recipeInstructions">{ITEMS}',
        f'<div class="hrecipe"><b class="fn">Flan</b><ol class="instructions">{ITEMS}</ol></div>',
        '<div class="wprm-recipe"><b class="wprm-recipe-name">Flan</b>'
        + "".join(f'<div class="wprm-recipe-instruction-text">{step}</div>' for step in METHOD),
        f'<div class="tasty-recipes"><h2>Flan</h2><div class="tasty-recipes-instructions"><h3>Instructions</h3>'
        f"<ol>{ITEMS}",
        f'<div class="recipe"><div id="name">Flan</div><ol id="recipeInstructions">{ITEMS}</ol></div>',
        f"<h2>Method</h2><ol>{ITEMS}</ol><p>Follow us for 2 weeks.</p>",
        f"{LIST}<p><b>Zubereitung:</b><p>{HEAT}<h4>Flan</h4><p>{BAKE}<h3>Tipps</h3><p>It keeps for 3 days.",
        f"{LIST}<h2>Directions</h2><div><i>1</i></div><p>{HEAT}<div>2</div><p>{BAKE}<h2>Our shop</h2>"
        f"<p>Open for 8 hours.",
        f"<div><h4>Step 1</h4><p>{HEAT}</div><div><h4>Step 2</h4><p>{BAKE}</div>",
        f"{LIST}<h2>Method</h2><ol><li><i>1</i>{HEAT}<li><span>Step 2</span><span>{BAKE}</span></ol>",
        '<div class="tasty-recipes"><h2>Flan</h2><div class="tasty-recipes-instructions">'
        f'<p class="tasty-recipes-cook-mode">Keep the screen on<ol><li>{HEAT}<span style="display: none">356</span>'
        f"<li>{BAKE}</ol></div></div>",
        f"<div>{LIST}<p>{HEAT}<p>{BAKE}</div><p>Posted 2 days ago by the cook.",
    ],
)
def test_the_method_is_found(body):
    assert [(record.title, record.steps) for record in read(page(body), "a.html")] == [("Flan", METHOD)]


@pytest.mark.parametrize(
    "body",
    [
        "",
        "<h2>Directions</h2><ol><li>Leave the station by the north gate.<li>Walk for 10 minutes to the grill.</ol>",
        "<h2>Instructions</h2><ol class='steps'><li>Unplug the router for 30 seconds.<li>Wait 2 minutes.</ol>",
        "<h2>Method</h2><p>We asked 200 people how they spend 30 minutes.",
        f"<h2>Our best bakes</h2><ul><li><a href='/1'>{BAKE}</a><li><a href='/2'>{HEAT}</a></ul>",
        f"<h2>This week's offers</h2>{LIST}<p>Order within 2 hours for delivery today.",
        script(json.dumps([{"@type": "Recipe", "name": name, "url": "/a"} for name in ("Pie", "Tart")])),
        "<h2>Instructions</h2><p>Oven safe to 260°C. Soak for 10 minutes, and never boil dry.<p><button>Add to cart",
        "<h2>Ingredients</h2><p>Aqua<p>250 ml<h2>Directions</h2><p>Leave in wet hair for 3 minutes, then rinse.",
        f"{LIST}<p>Our flour and butter come from farms 2 hours away.",
        "<h2>Method</h2><p>We gave 40 adults salt and sugar for 12 weeks, and weighed them.",
        "<p class='payment-method'>Pay for your butter and eggs within 30 days.",
        "<h2>How to make the most of it</h2><p>An oven takes 15 minutes to preheat, and longer when you bake.",
        "<h2>You will need</h2><ul><li>2 planks<li>8 screws</ul><h2>Steps</h2><p>Glue and clamp them for 2 hours.",
        f"<div id='comments'><b>Method</b><p>{HEAT}<p>{BAKE}</div>",
    ],
)
def test_a_page_with_no_recipe_gives_none(body):
    assert read(page(body), "a.html") == []


def test_json_ld_lends_its_facts_to_a_method_in_the_page():
    described = script('{"@type": "Recipe", "name": "Best flan", "cookTime": "PT25M"}')
    (record,) = read(page(f"{described}<h2>Method</h2><ol>{ITEMS}</ol>"), "a.html")
    assert (record.title, record.declared, record.steps) == ("Best flan", (None, "PT25M", None), METHOD)
    assert outcomes(read(page(described), "a.html")) == [()]


def test_mending_json_ld_loses_no_text():
    steps = '[{"text": "Use a 9" tin, and bake it 20 minutes, then: cool it."}]'
    (record,) = read(page(script(f'{{"@type": "Recipe", "recipeInstructions": {steps}}}')), "a.html")
    assert (record.steps, record.error) == (('Use a 9" tin, and bake it 20 minutes, then: cool it.',), None)
    assert_outcomes(read(page(script(LD[:-20])), "a.html"), ["JSON-LD is broken"])

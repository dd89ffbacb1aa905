"""Recipes that a page marks as such: microdata, RDFa, hRecipe, the cards of plug-ins, and the exports of apps."""

from typing import TYPE_CHECKING

from pipeline.sources.formats.page_lines import ancestors, outermost, shown_in, steps_among, text_in
from pipeline.sources.scalars import Fields

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser, LexborNode

_RECIPES = (
    '[itemtype$="/Recipe" i], [itemtype$="/Recipe/" i], [itemtype*="/Recipe " i], [typeof~="Recipe" i],'
    '[typeof$=":Recipe" i], [typeof$="/Recipe" i], .hrecipe, .h-recipe, .wprm-recipe, .tasty-recipes, .mv-create-card,'
    ".easyrecipe, .wpurp-container, .wp-block-wpzoom-recipe-card-block-recipe-card, .jetpack-recipe, .cooked-recipe"
)
_EXPORTED = (
    '.recipe-details:has([itemprop="recipeDirections" i], [itemprop="recipeId" i]),'  # Recipe Keeper
    "div.recipe:has(#recipeInstructions, #recipeIngredients, div#name)"  # Copy Me That
)
# For each field, the properties that hold it and then the classes, best first.
_FIELDS = {
    "directions": (
        ("recipeInstructions", "recipeInstruction", "recipeDirections", "instructions", "step"),
        ".wprm-recipe-instruction-text, .tasty-recipes-instructions, .mv-create-instructions, .ERSInstructions,"
        ".wpurp-recipe-instruction-text, .directions-list, .jetpack-recipe-directions, .cooked-dir-content,"
        "#recipeInstructions, .e-instructions, .instructions, .instruction",
    ),
    "ingredients": (
        ("recipeIngredient", "recipeIngredients", "ingredients"),
        ".wprm-recipe-ingredient, .tasty-recipes-ingredients li, .mv-create-ingredients li, .recipeIngredient,"
        ".p-ingredient, .ingredient",
    ),
    "title": (
        ("name", "headline"),
        ".wprm-recipe-name, .tasty-recipes-title, .mv-create-title, .ERSName, .recipe-card-title, #name, .p-name, .fn",
    ),
    "id": (("recipeId",), ""),
    "url": (("url",), "#original_link"),
    "prepTime": (
        ("prepTime",),
        ".wprm-recipe-prep-time-container .wprm-recipe-time, .tasty-recipes-prep-time, .preptime,"
        ".mv-create-time-prep .mv-create-time-format",
    ),
    "cookTime": (
        ("cookTime",),
        ".wprm-recipe-cook-time-container .wprm-recipe-time, .tasty-recipes-cook-time, .cooktime,"
        ".mv-create-time-active .mv-create-time-format",
    ),
    "totalTime": (
        ("totalTime",),
        ".wprm-recipe-total-time-container .wprm-recipe-time, .tasty-recipes-total-time, .duration, .dt-duration,"
        ".mv-create-time-total .mv-create-time-format",
    ),
}
_CONTROLS = ".sr-only, .screen-reader-text, .wprm-screen-reader-text, .wprm-prevent-sleep, .tasty-recipes-cook-mode"


def exported_recipes(tree: "LexborHTMLParser") -> list[Fields]:
    """All that an app has exported, with a method or without."""
    recipes = [_exported(scope) for scope in outermost(tree.css(_EXPORTED))]
    return recipes if any(fields["directions"] for fields in recipes) else []


def marked_recipes(tree: "LexborHTMLParser") -> list[Fields]:
    for control in outermost(tree.css(_CONTROLS)):
        control.decompose()
    recipes = [_fields(scope) for scope in outermost(tree.css(_RECIPES))]
    if len(recipes) > 1 or not tree.body or any(fields["directions"] for fields in recipes):
        return recipes
    # A theme often closes the recipe's element too early, or leaves it out.
    steps = _steps(_having(tree.body, "recipeInstructions"))
    recipe = recipes[0] if recipes else {"title": page_title(tree), "ingredients": []}
    return [recipe | {"directions": steps}] if steps else recipes


def page_title(tree: "LexborHTMLParser") -> str | None:
    titles = [text for node in tree.css("h1")[:5] if (text := text_in(node))]
    tab = node.text().strip() if (node := tree.css_first("title")) else ""
    # The site's name may be an <h1> too, but the tab's title starts with the recipe's.
    return next((title for title in titles if tab.startswith(title)), titles[-1] if titles else tab or None)


def _exported(scope: "LexborNode") -> Fields:
    """An app writes what the cook typed and nothing else, so every line is a step."""
    steps: list[str] = []
    for item in outermost(scope.css("li.instruction, .instruction_next")):
        goes_on = steps and "instruction_next" in (item.attributes["class"] or "")  # a further paragraph
        steps.append(f"{steps.pop()}\n{text_in(item)}" if goes_on else text_in(item))
    steps = steps or [line.text for node in _having(scope, "recipeDirections") for line in shown_in(node)]
    fields = {name: None if value == "PT0S" else value for name, value in _fields(scope).items()}  # no time entered
    return fields | ({"directions": list(filter(None, steps))} if steps else {})


def _fields(scope: "LexborNode") -> Fields:
    fields: Fields = {}
    for node in scope.css("[itemprop]"):  # for --keep and --id-field
        name = node.attributes["itemprop"] or ""
        if name not in fields and not any(name in known for known, _ in _FIELDS.values()) and _is_own(node, scope):
            fields[name] = _value(node)
    for field, (names, classes) in _FIELDS.items():
        candidates = [_having(scope, name) for name in names] + [outermost(scope.css(classes)) if classes else []]
        if field == "directions":
            fields[field] = next(filter(None, map(_steps, candidates)), [])
            continue
        values = ([_value(node) for node in nodes if _is_own(node, scope)] for nodes in candidates)
        found: list[str] = next(filter(any, values), [])
        fields[field] = found if field == "ingredients" else next(filter(None, found), None)
    if not fields["title"] and (heading := scope.css_first("h1, h2")):
        fields["title"] = text_in(heading)
    return fields


def _having(scope: "LexborNode", name: str) -> "list[LexborNode]":
    rdfa = f'[property~="{name}" i], [property$=":{name}" i], [property$="/{name}" i]'
    return outermost(scope.css(f'[itemprop~="{name}" i], {rdfa}'))


def _is_own(node: "LexborNode", scope: "LexborNode") -> bool:
    """The author has a `name` too."""
    for above in ancestors(node):
        if above.mem_id == scope.mem_id:
            break
        kind = above.attributes.get("itemtype") or above.attributes.get("typeof")
        if "recipe" not in kind.lower() if kind else "itemscope" in above.attributes:
            return False
    return True


def _value(node: "LexborNode") -> str:
    attributes = node.attributes
    is_link = node.tag == "link" or attributes.get("itemprop") == "url" or node.id == "original_link"
    return (
        attributes.get("content") or attributes.get("datetime") or (is_link and attributes.get("href")) or text_in(node)
    )


def _steps(nodes: "list[LexborNode]") -> list[str]:
    steps: list[str] = []
    for node in nodes:
        if "instruction-text" in (node.attributes.get("class") or ""):  # a plug-in's box for one step
            steps += filter(None, ["\n".join(line.text for line in shown_in(node))])
            continue
        for part in _having(node, "text") or [node]:
            content = (part.attributes.get("content") or "").splitlines()
            steps += steps_among(shown_in(part)) or [line.strip() for line in content if any(map(str.isalpha, line))]
    # A page may hold the method twice, for wide screens and for narrow ones.
    half = len(steps) // 2
    return steps[:half] if half > 1 and steps[:half] == steps[half:] else steps

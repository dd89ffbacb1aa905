"""Say what a temperature is that of."""

from collections.abc import Iterator

from pipeline.measures.languages.wordlists import Tags
from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.programmes import SEPARATORS, has_speed, is_separated
from pipeline.measures.scales import to_celsius
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span

_DEVICES = {"appliance": "appliance", "grill": "grill", "oven": "oven", "pan": "stovetop"}
_HOLDERS = _DEVICES | {"liquid": "liquid", "cold": "ambient", "place": "ambient", "meat": "food", "bake": "oven"}
# Degrees Celsius that each can have. A cue for a role that the figure does not fit is passed over.
_PLAUSIBLE = {
    "oven": (25, 600),
    "grill": (10, 900),
    "appliance": (25, 300),
    "stovetop": (90, 350),
    "liquid": (-5, 215),
    "food": (-25, 102),
    "ambient": (-80, 46),
}


def heat_role(recipe: Recipe, index: int, s: Sentence, span: Span) -> tuple[str, int]:
    return _level_role(recipe, index, s, span) if span.level else _figure_role(recipe, index, s, span)


def _nearest(s: Sentence, span: Span) -> Iterator[Tags]:
    """The sentence's cues: the span's own, the noun just after it, those before it, then the rest."""
    yield from s.cues_after(span.start, span.end - span.start + 1)
    before, after = s.cues_before(span.start), s.cues_after(span.end + 1)
    ends = [
        next((n for n, tags in enumerate(cues) if tags & {"stop", "and", "then"}), len(cues))
        for cues in (before, after)
    ]
    yield from before[: ends[0]] + after[: ends[1]] + before[ends[0] :] + after[ends[1] :]


def _device(tags: Tags) -> str | None:
    return next((role for tag, role in _DEVICES.items() if tag in tags), None)


def _level_role(recipe: Recipe, index: int, s: Sentence, span: Span) -> tuple[str, int]:
    for tags in s.cues_after(span.start, span.end - span.start):
        if (role := _device(tags)) and role != "stovetop":
            return role, LIKELY if role == "appliance" else SURE
    is_flame = s.follows("heat", span.end) or s.starts("heat", span.start)
    others = {"grill", "appliance"} & recipe.tags
    if is_flame and not others and not s.near("oven", span, 8, 6) and not s.near("bake", span, 8, 6):
        return "stovetop", SURE
    is_over = s.follows("over", span.start)  # nothing is cooked over a slow cooker
    is_named = is_flame
    is_flame = is_flame or is_over or s.follows("heat", s.back("level_padding", s.back("on", span.start)))
    for tags in _nearest(s, span):
        if role := _device(tags):
            if role == "appliance" and is_over and not s.near("appliance", span, 3):
                continue
            if role == "oven" and is_flame and not s.near("oven", span, 5, 3):
                continue
            return role, SURE if role == "stovetop" else LIKELY
    if s.near("bake", span, 8, 6):
        is_pan_baked = is_named and "oven" not in recipe.tags and s.near("flame", span, 0)  # "roast on a low flame"
        return "stovetop" if is_pan_baked else "oven", GUESS
    is_slow = not is_over and _lasts_hours(s, span) and (not is_flame or "appliance" in others)
    if is_flame and not is_slow and (s.near("frying", span, 20, 8) or s.near("bubbling", span, 20, 8)):
        return "stovetop", SURE
    if "appliance" in others and (is_slow or not (is_flame or s.near("flame", span, 4) or "passing" in recipe.tags)):
        return "appliance", SURE
    for sentence in recipe.earlier(index):
        for tags in sentence.cues_before(sentence.size):
            role = "stovetop" if "bubbling" in tags and "appliance" not in others else _device(tags)
            if (
                role
                and role != "oven"
                and not (is_flame and "passing" in tags)
                and not (is_over and role == "appliance")
            ):
                return role, SURE if role == "stovetop" else GUESS
    if not is_flame and (is_slow or "appliance" in others):
        return "appliance", GUESS
    return "stovetop", LIKELY if not others else GUESS


def _figure_role(recipe: Recipe, index: int, s: Sentence, span: Span) -> tuple[str, int]:
    if span.unit in ("gas_mark", "thermostat"):
        return "oven", SURE
    value = span.low if span.low is not None else span.high or 0
    named = s.cues_before(span.start, 4)
    is_oven = named and "oven" in named[0] and value > (260 if s.language.scale == "fahrenheit" else 125)
    if is_oven and not s.near("appliance", span, 12, 8) and not s.near("grill", span, 12, 8):
        return "oven", SURE  # most figures end here
    scales = [span.unit] if span.unit else {"celsius", s.language.scale}
    heats = [to_celsius(value, scale) for scale in scales]
    fits = {role for role, (least, most) in _PLAUSIBLE.items() if any(least <= heat <= most for heat in heats)}
    if _is_programmed(recipe, s, span, min(heats)):
        return "appliance", SURE
    cues = list(_nearest(s, span))
    roles = [role for tags in cues for tag, role in _HOLDERS.items() if tag in tags and role in fits]
    if "food" in fits and s.near("core", span, 14, 5) and not s.near("oven", span, 3, 1):
        return ("liquid", GUESS) if roles[:1] == ["liquid"] and not s.near("meat", span, 20) else ("food", LIKELY)
    if s.near("probe", span, 14, 6) and not s.near("oven", span, 4, 1) and not s.near("grill", span, 4, 1):
        probed = _probed(recipe, index, roles, fits)
        return probed, GUESS if not roles else SURE if probed == "food" else LIKELY
    is_setting = _is_setting(s, span)
    if is_setting and s.starts("inside", span.end):  # "at 110°C in the oven"
        device = next((role for tags in s.cues_after(span.end, 3) if (role := _device(tags))), None)
        if device in ("oven", "appliance") and device in fits:
            is_plain = device == "oven" and min(heats) > 125 and recipe.tags.isdisjoint(("appliance", "grill"))
            return device, SURE if is_plain else LIKELY
    if min(heats) < 25 and _is_solid_fat(s, span, cues):
        return "food", GUESS
    if "ambient" in fits and not s.near("core", span, 5, 4) and "appliance" not in roles and "oven" not in roles:
        is_left = is_setting and s.near("wait", span, 8, 3)
        is_left = is_left and (roles[:1] != ["liquid"] or not s.near("liquid", span, 20, 2))
        if is_left or s.near("store", span, 8, 4) or (min(heats) < 0 and is_setting):
            return "ambient", LIKELY
    if "food" in fits and min(heats) > 40 and roles[:1] in (["grill"], ["oven"]) and _is_reached(s, span):
        return "food", GUESS
    if roles[:1] == ["grill"] and 45 < max(heats) < 76 and "food" in roles and not is_setting:
        return "food", GUESS  # "grill the steak to 55°C"
    if s.near("fryer", span, 6, 2) and not s.near("oil", span, 20, 8):
        return "appliance" if "appliance" in recipe.tags and "passing" not in recipe.tags else "liquid", GUESS
    if roles[:1] == ["stovetop"] and "appliance" in fits and "liquid" not in roles and s.near("griddle", span, 6, 2):
        return "appliance", LIKELY  # only an electric one is set in degrees
    is_hot = min(heats) > 125
    if is_hot and not any("oil" in tags or "syrup" in tags for tags in cues):
        roles = [role for role in roles if role != "liquid"]
    if roles[:1] == ["stovetop"]:  # a pan is rarely what a figure describes
        roles = [role for role in roles if role != "stovetop"] or (["liquid"] if not is_hot else roles)
        if roles == ["stovetop"] * len(roles) and not s.near("pan", span, 4):
            roles = []
    if roles[:1] == ["food"] and is_setting:
        roles = [role for role in roles if role != "food"] or roles
    if not roles:
        return _unnamed(recipe, index, s, span, fits, min(heats)), GUESS
    role = roles[0]
    if role == "grill" and _is_ovens_grill(s, span):
        return "oven", LIKELY
    if role == "appliance" and "oven" in roles and min(heats) > 160 and s.near("cooker", span, 30, 9):
        return "oven", LIKELY
    if role != "oven":
        return role, SURE if role == "ambient" else LIKELY
    if not any("oven" in tags for tags in cues):  # only "bake", which an air fryer does too
        device = next((r for r in roles if r in ("appliance", "grill")), None) or _last_device(
            recipe, index, bakes=True
        )
        if device in ("appliance", "grill") and (device in roles or "oven" not in recipe.tags):
            return device, GUESS
    return "oven", SURE if is_hot and set(roles) <= {"oven", "stovetop"} and "appliance" not in recipe.tags else LIKELY


def _is_setting(s: Sentence, span: Span) -> bool:
    """Whether something is done at that heat, rather than until it is reached."""
    at = s.back("about", span.start)
    return s.follows("at_setting", at) and not any("until" in tags for tags in s.cues_before(at, 6))


def _is_solid_fat(s: Sentence, span: Span, cues: list[Tags]) -> bool:
    holder = next((tags for tags in cues if not tags.isdisjoint(_HOLDERS)), None)
    is_left = any(s.near(tag, span, 8, 4) for tag in ("wait", "store", "let"))  # then the figure is the room's
    return holder is not None and "solid_fat" in holder and not is_left


def _is_programmed(recipe: Recipe, s: Sentence, span: Span, heat: float) -> bool:
    """Whether a heated food processor is set to it. An oven's dial has numbered steps too."""
    if not recipe.names_speed and not is_separated(s, span):
        return False
    is_baked = s.near("oven", span, 30, 12) or s.near("bake", span, 30, 12)
    if s.words[span.end] in SEPARATORS and s.words[span.start - 1] in SEPARATORS:
        return not is_baked or (heat <= 160 and has_speed(s, span))
    if is_baked or not 30 <= heat <= 200:
        return False
    if "cooker" in recipe.tags:
        return is_separated(s, span) or has_speed(s, span)
    return heat <= 160 and has_speed(s, span) and not s.near("until", span, 6)


def _is_ovens_grill(s: Sentence, span: Span) -> bool:
    """As in "set the oven to grill at 220°C", but not "heat the oven or a grill"."""
    is_choice = any(s.starts("or", i) for i in range(max(span.start - 10, 0), span.start))
    return s.near("oven", span, 10, 5) and not is_choice


def _is_reached(s: Sentence, span: Span) -> bool:
    """Whether the figure says when to stop: "until 140°F", "take it off the grill at 63°"."""
    return not s.near("oven", span, 2, 1) and (s.near("until", span, 5) or s.near("off", span, 4, 3))


def _probed(recipe: Recipe, index: int, roles: list[str], fits: set[str]) -> str:
    """A thermometer is in a solid or in a liquid."""
    if "food" not in fits:
        return next((role for role in roles if role in ("grill", "oven", "liquid")), "liquid")
    for role in roles:
        if role in ("food", "liquid"):
            return role
    if "oven" in roles or "grill" in roles:
        return "food"
    for sentence in recipe.earlier(index):
        for tags in sentence.cues_before(sentence.size):
            if tags & {"liquid", "meat", "bake", "oven", "grill"}:
                return "liquid" if "liquid" in tags else "food"
    return "food"


def _last_device(recipe: Recipe, index: int, bakes: bool) -> str | None:
    """Where the figure is one to bake at, a food processor, a microwave or a broiler is passed over."""
    unfit = frozenset(("cooker", "passing") if bakes else ())
    if recipe.tags.isdisjoint(("grill", "appliance")):
        return None
    for sentence in recipe.earlier(index):
        for tags in sentence.cues_before(sentence.size):
            if (role := _device(tags)) and role != "stovetop" and unfit.isdisjoint(tags):
                return role
    return "appliance" if "appliance" in recipe.title_tags and unfit.isdisjoint(recipe.title_tags) else None


def _unnamed(recipe: Recipe, index: int, s: Sentence, span: Span, fits: set[str], heat: float) -> str:
    """Nothing in the sentence says what is that hot."""
    is_setting = s.follows("at_setting", s.back("about", span.start)) and not s.near("until", span, 8)
    if 0 < heat < 20 and any(s.starts("serve", i) for i in range(max(span.start - 10, 0), min(span.end + 2, s.size))):
        return "liquid"
    if "ambient" in fits and (heat < 30 or (is_setting and not s.near("cook", span, 10, 4))):
        return "ambient" if is_setting or heat < 26 else _probed(recipe, index, [], fits)
    if "liquid" in fits and (s.near("frying", span, 25, 6) or s.near("bubbling", span, 10, 4)):
        return "liquid" if heat < 102 or "appliance" not in recipe.tags else "appliance"
    if heat < 160 and s.near("until", span, 3):
        return "liquid" if heat > 102 else _probed(recipe, index, [], fits)
    if 140 < heat < 205 and not is_setting and not s.near("preheat", span, 8, 4) and _is_oil_waiting(recipe, index):
        return "liquid"
    if (
        heat > 102
        or (is_setting and heat > 85)
        or (heat > 59 and (s.near("preheat", span, 8, 4) or (is_setting and s.near("cook", span, 10, 6))))
    ):
        return _last_device(recipe, index, bakes=heat > 140) or "oven"
    if s.near("mix", span, 20, 6) or (s.near("cook", span, 10, 4) and not s.near("until", span, 8) and not index):
        return "liquid"
    return _probed(recipe, index, [], fits)


def _is_oil_waiting(recipe: Recipe, index: int) -> bool:
    """As in "Fill a pot with oil. Heat to 180°C"."""
    s = recipe.sentence(index)
    tags = frozenset().union(*recipe.sentence(index - 1).tags) if index else frozenset()
    return (
        "oil" in tags and tags.isdisjoint(("oven", "bake", "grill", "appliance")) and any("cook" in t for t in s.tags)
    )


def _lasts_hours(s: Sentence, span: Span) -> bool:
    """A slow cooker goes unnamed in "on low for 8 hours"."""
    for i in range(max(span.start - 4, 1), min(span.end + 7, s.size)):
        unit = s.language.units.at(s.words, i)
        if unit and unit[1].name == "hour" and s.words[i - 1].isdigit() and s.words[i - 1] not in ("1", "2"):
            return True
    return False

"""Say what a temperature is that of."""

from collections.abc import Iterator

from pipeline.measures.recipe import Recipe
from pipeline.measures.scales import to_celsius
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span
from pipeline.measures.wordlists import Tags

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
            return role, LIKELY
    is_flame = s.follows("heat", span.end) or s.starts("heat", span.start)
    others = {"grill", "appliance"} & recipe.tags
    if is_flame and not others and not s.near("oven", span, 8, 6) and not s.near("bake", span, 8, 6):
        return "stovetop", SURE
    for tags in _nearest(s, span):
        if role := _device(tags):
            if role == "oven" and is_flame and not s.near("oven", span, 5, 3):
                continue
            is_plain = (
                is_flame and role == "stovetop" and "grill" not in others and not s.near("appliance", span, 30, 9)
            )
            return role, SURE if is_plain else LIKELY
    if s.near("bake", span, 8, 6):
        return "oven", GUESS
    if is_flame and (s.near("frying", span, 20, 8) or s.near("bubbling", span, 20, 8)):
        return "stovetop", LIKELY
    if not is_flame and "appliance" in others and not s.near("flame", span, 4):
        return "appliance", LIKELY
    for sentence in recipe.earlier(index):
        for tags in sentence.cues_before(sentence.size):
            if (role := _device(tags)) and role != "oven" and not (is_flame and "passing" in tags):
                return role, LIKELY if role == "stovetop" else GUESS
    if not is_flame and _lasts_hours(s, span):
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
    if (s.words[span.end] == "/" and s.words[span.start - 1] == "/") or (
        s.near("speed", span, 0, 3) and min(heats) <= 160
    ):
        return "appliance", LIKELY  # 10 min/100°C/speed 1
    cues = list(_nearest(s, span))
    roles = [role for tags in cues for tag, role in _HOLDERS.items() if tag in tags and role in fits]
    if "food" in fits and s.near("core", span, 14, 5) and not s.near("oven", span, 3, 1):
        return ("liquid", GUESS) if roles[:1] == ["liquid"] and not s.near("meat", span, 20) else ("food", LIKELY)
    if s.near("probe", span, 14, 6) and not s.near("oven", span, 4, 1) and not s.near("grill", span, 4, 1):
        return _probed(recipe, index, roles, fits), LIKELY if roles else GUESS
    is_setting = s.follows("at_setting", s.back("about", span.start))
    if "ambient" in fits and not s.near("core", span, 5, 4) and "appliance" not in roles and "oven" not in roles:
        is_left = is_setting and roles[:1] != ["liquid"] and s.near("wait", span, 8, 3)
        if is_left or s.near("store", span, 8, 4) or (min(heats) < 0 and is_setting):
            return "ambient", LIKELY
    if "food" in fits and min(heats) > 40 and roles[:1] in (["grill"], ["oven"]) and _is_reached(s, span):
        return "food", GUESS
    if s.near("fryer", span, 6, 2) and not s.near("oil", span, 20, 8):
        return "appliance", GUESS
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
    if role != "oven":
        return role, LIKELY
    if not any("oven" in tags for tags in cues):  # only "bake", which an air fryer does too
        device = next((r for r in roles if r in ("appliance", "grill")), None) or _last_device(recipe, index)
        if device in ("appliance", "grill") and (device in roles or "oven" not in recipe.tags):
            return device, GUESS
    return "oven", SURE if is_hot and set(roles) <= {"oven", "stovetop"} and "appliance" not in recipe.tags else LIKELY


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


def _last_device(recipe: Recipe, index: int) -> str | None:
    if recipe.tags.isdisjoint(("grill", "appliance")):
        return None
    for sentence in recipe.earlier(index):
        for tags in sentence.cues_before(sentence.size):
            if (role := _device(tags)) and role != "stovetop":
                return role
    return "appliance" if "appliance" in recipe.title_tags else None


def _unnamed(recipe: Recipe, index: int, s: Sentence, span: Span, fits: set[str], heat: float) -> str:
    """Nothing in the sentence says what is that hot."""
    is_setting = s.follows("at_setting", s.back("about", span.start)) and not s.near("until", span, 8)
    if "ambient" in fits and (heat < 30 or (is_setting and not s.near("cook", span, 10, 4))):
        return "ambient" if is_setting or heat < 26 else _probed(recipe, index, [], fits)
    if "liquid" in fits and (s.near("frying", span, 25, 6) or s.near("bubbling", span, 10, 4)):
        return "liquid" if heat < 102 or "appliance" not in recipe.tags else "appliance"
    if heat < 160 and s.near("until", span, 3):
        return "liquid" if heat > 102 else _probed(recipe, index, [], fits)
    if (
        heat > 102
        or (is_setting and heat > 85)
        or (heat > 59 and (s.near("preheat", span, 8, 4) or (is_setting and s.near("cook", span, 10, 6))))
    ):
        return _last_device(recipe, index) or "oven"
    if s.near("mix", span, 20, 6) or (s.near("cook", span, 10, 4) and not s.near("until", span, 8) and not index):
        return "liquid"
    return _probed(recipe, index, [], fits)


def _lasts_hours(s: Sentence, span: Span) -> bool:
    """A slow cooker goes unnamed in "on low for 8 hours"."""
    for i in range(max(span.start - 4, 1), min(span.end + 7, s.size)):
        unit = s.language.units.at(s.words, i)
        if unit and unit[1].name == "hour" and s.words[i - 1].isdigit() and s.words[i - 1] not in ("1", "2"):
            return True
    return False

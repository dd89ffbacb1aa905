"""Convert to Celsius, and choose a scale where none is written."""

from pipeline.measures.sentences import Sentence, Span

GAS_MARKS = {0.25: 110, 0.5: 120, 1: 140, 2: 150, 3: 170, 4: 180, 5: 190, 6: 200, 7: 220, 8: 230, 9: 240, 10: 260}
# For each role: the figures below which only Celsius is plausible, and above which only Fahrenheit is.
_AMBIGUOUS = {
    "oven": (135, 290),
    "grill": (140, 320),
    "stovetop": (100, 260),
    "appliance": (90, 255),
    "liquid": (70, 215),
    "food": (100, 100),
    "ambient": (32, 48),
}
_HOTTEST_CELSIUS = {"oven": 320, "grill": 400, "food": 110, "ambient": 60}  # where Celsius is the custom
_OTHER_ACTS = frozenset({"wait", "store", "move", "let", "then", "while", "place"})
DIALS = ("gas_mark", "thermostat")
_FAN_AND_ROUNDING = 32  # degrees Celsius


def to_celsius(value: float, unit: str) -> float:
    if unit == "fahrenheit":
        return round((value - 32) / 1.8, 1)
    if unit == "thermostat":
        return 30.0 * value
    if unit == "gas_mark":
        below = max((mark for mark in GAS_MARKS if mark <= value), default=min(GAS_MARKS))
        above = min((mark for mark in GAS_MARKS if mark >= value), default=below)
        return (GAS_MARKS[below] + GAS_MARKS[above]) / 2
    return float(value)


def _is_said(s: Sentence, key: str, span: Span, before: int, after: int = 0) -> bool:
    return any(s.starts(key, at) for at in range(max(span.start - before, 0), min(span.end + after, s.size)))


def _is_boiled_sugar(s: Sentence, span: Span, value: float) -> bool:
    """Sugar that is cooked by itself is hotter than boiling water."""
    if not 103 <= value <= 195 or span.role not in ("liquid", "stovetop", "food"):
        return False
    verb = next((at for at in range(span.start)[:-15:-1] if s.starts("heats_sugar", at)), span.start)
    reach = span.start - verb
    if not _is_said(s, "boiled_sugar", span, reach) or s.near("meat", span, 16, 10):
        return False
    liquids = sum("liquid" in tags and "syrup" not in tags for tags in s.cues_before(span.start, reach))
    if liquids > _is_said(s, "water", span, reach):
        return False
    is_for_yeast = value <= 115 and _is_said(s, "water", span, 12)
    return not is_for_yeast and not _is_said(s, "kept_cool", span, 24, 10) and not _is_said(s, "curdles", span, 24, 10)


def _needs_heat(s: Sentence, span: Span, value: float) -> bool:
    """Nothing steeps, poaches or cooks at the heat of a summer's day."""
    if not 55 <= value < 100 or _is_said(s, "kept_cool", span, 16, 10):
        return False
    for at in range(span.start - 1, max(span.start - 12, -1), -1):
        if (end := s.skip("needs_heat", at)) > at:
            between = s.cues_after(end, span.start - end)
            return not s.follows("article", at) and all(tags.isdisjoint(_OTHER_ACTS) for tags in between)
    return _is_said(s, "water", span, 6, 2) and _is_said(s, "hot_drink", span, 12, 10)


def _is_rare(s: Sentence, span: Span, value: float) -> bool:
    """Bread and brisket get nearly as hot inside as boiling water, and a steak never does."""
    is_inside = span.role == "food" and 90 <= value <= 100
    return is_inside and _is_said(s, "served_rare", span, 16, 6) and not _is_said(s, "cooked_soft", span, 16, 10)


def _only_possible(s: Sentence, span: Span, value: float) -> str | None:
    """The scale without which the step cannot work: nothing fries at 88 °C, and no freezer stands at 10 °C."""

    def named(*tags: str) -> bool:
        return any(s.near(tag, span, 16, 10) for tag in tags)

    if _is_boiled_sugar(s, span, value) or _needs_heat(s, span, value):
        return "celsius"
    if span.role in ("liquid", "stovetop", "appliance"):
        if 140 <= value <= 215 and (named("frying", "fryer") or (named("oil") and not s.near("wait", span, 8))):
            return None if _is_said(s, "slow_fat", span, 16) else "celsius"
        if 103 <= value <= 180 and named("syrup") and named("bubbling") and not named("wait"):
            return "celsius" if s.near("until", span, 8) or s.near("bubbling", span, 4) else None
        nearest = next((tags for tags in s.cues_before(span.start, 5) if "liquid" in tags), None)
        if 130 <= value <= 212 and nearest and any(s.starts("water", at) for at in range(span.start)[-4:]):
            return None if named("syrup", "oil", "oven", "appliance") else "fahrenheit"
    if span.role == "ambient":
        if 0 <= value <= 25 and any(s.starts("freezer", at) for at in range(span.start)[-6:]) and value != 18:
            return "fahrenheit" if s.language.scale == "fahrenheit" else None
        if 32 <= value <= 45 and named("cold") != named("place"):
            return "fahrenheit" if named("cold") else None
    return None


def infer_scale(s: Sentence, span: Span, custom: str, recipe_scale: str | None) -> str:
    """`custom` is the language's usual scale, and `recipe_scale` what the rest of the recipe points to."""
    value = span.low if span.low is not None else span.high or 0
    for _, _, other, _, unit, _ in span.restated:
        if unit in DIALS or abs(other - value) > 50:
            target = to_celsius(other, unit or ("fahrenheit" if other > value else "celsius"))
            return min(("celsius", "fahrenheit"), key=lambda scale: abs(to_celsius(value, scale) - target))
    if _is_rare(s, span, value):
        return recipe_scale or custom
    if possible := _only_possible(s, span, value):
        return possible
    if custom == "celsius":
        is_pizza_oven = span.role == "oven" and value >= 400 and value % 50 != 25
        hottest = _HOTTEST_CELSIUS.get(span.role if s.language.has_role_rules else "oven", 300)  # else it is a guess
        is_imported = 600 > value > hottest and not is_pizza_oven
        return "fahrenheit" if is_imported else "celsius"
    if span.role == "ambient" and 32 <= value <= 45 and s.near("wait", span, 8) and not s.near("chill", span, 8):
        return recipe_scale or "celsius"  # a place for dough to rise
    least, most = _AMBIGUOUS[span.role]
    if value > most:
        return "fahrenheit"
    if value < least:
        return "celsius"
    if span.role == "oven" and value < 250 and value % 25 and (value != 170 or recipe_scale != "fahrenheit"):
        return "celsius"  # Fahrenheit dials go in steps of 25
    if (span.role == "oven" and value in (150, 175, 200)) or (span.role == "appliance" and value in (180, 190, 200)):
        return recipe_scale or "celsius"
    return recipe_scale or custom


def is_mismatch(span: Span) -> bool:
    """Whether a restated figure disagrees by more than rounding or a fan oven explains."""
    value = span.low if span.low is not None else span.high
    if value is None or span.unit is None:
        return False
    first = to_celsius(value, span.unit)
    slack = _FAN_AND_ROUNDING if first >= 100 and span.role not in ("food", "liquid") else 10
    for _, _, other, _, unit, _ in span.restated:
        if unit == "gas_mark" and abs(125 + 25 * other - first) <= slack:  # the marks of German gas ovens
            continue
        if all(abs(to_celsius(other, u) - first) > slack for u in ([unit] if unit else ["celsius", "fahrenheit"])):
            return True
    return False

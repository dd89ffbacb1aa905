"""Convert to Celsius, and choose a scale where none is written."""

from pipeline.measures.sentences import Span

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


def infer_scale(span: Span, custom: str, recipe_scale: str | None) -> str:
    """`custom` is the language's usual scale, and `recipe_scale` what the rest of the recipe points to."""
    value = span.low if span.low is not None else span.high or 0
    for other, unit in span.restated:
        if unit in ("gas_mark", "thermostat") or abs(other - value) > 50:
            target = to_celsius(other, unit or ("fahrenheit" if other > value else "celsius"))
            return min(("celsius", "fahrenheit"), key=lambda scale: abs(to_celsius(value, scale) - target))
    if custom == "celsius":
        is_pizza_oven = span.role == "oven" and value >= 400 and value % 50 != 25
        is_imported = 600 > value > _HOTTEST_CELSIUS.get(span.role, 300) and not is_pizza_oven
        return "fahrenheit" if is_imported else "celsius"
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
    for other, unit in span.restated:
        if unit == "gas_mark" and abs(125 + 25 * other - first) <= slack:  # the marks of German gas ovens
            continue
        if all(abs(to_celsius(other, u) - first) > slack for u in ([unit] if unit else ["celsius", "fahrenheit"])):
            return True
    return False

"""A temperature's figures in either scale: the author's own, or rounded as cooks do."""

import math
from collections.abc import Sequence
from dataclasses import replace

from pipeline.measures.scales import DIALS, to_celsius
from pipeline.measures.types import Measure, Written

SCALES = ("celsius", "fahrenheit")
_SLIP = 32  # degrees Celsius: more than any rounding, or a fan, explains
_DIALLED = ("oven", "grill", "stovetop", "appliance")
_FRYING = 160  # degrees Celsius; syrup, which needs every degree, stays below


def figures_of(measure: Measure) -> list[Written]:
    """Less any slip of the pen, as in "350°F (75°C)". A measure of format 1 knows only its first figure."""
    if not measure.written:
        has_figure = measure.celsius_min is not None or measure.celsius_max is not None
        if has_figure and measure.unit:
            return [Written(measure.value_min, measure.value_max, measure.unit)]
        return [Written(measure.celsius_min, measure.celsius_max, "celsius")] * has_figure
    return [figure for figure in measure.written if not is_slip(figure, measure.written[0])]


def is_slip(figure: Written, first: Written) -> bool:
    is_same_setting = (figure.mode == "fan") == (first.mode == "fan")
    return abs(celsius_of(figure) - celsius_of(first)) > _SLIP * (1 if is_same_setting else 2)


def celsius_of(figure: Written) -> float:
    """Of its lower end, where it has one."""
    return to_celsius(figure.value_max or 0 if figure.value_min is None else figure.value_min, figure.unit)


def twins(figures: Sequence[Written]) -> dict[int, int]:
    """By their indexes, each figure that says an earlier one again in the other scale, and that earlier one."""
    pairs = [
        (abs(celsius_of(first) - celsius_of(second)), later, earlier)
        for later, second in enumerate(figures)
        for earlier, first in enumerate(figures[:later])
        if {first.unit, second.unit} == set(SCALES) and (first.mode == "fan") == (second.mode == "fan")
    ]
    found: dict[int, int] = {}
    for _, later, earlier in sorted(pairs):
        if {later, earlier}.isdisjoint((*found, *found.values())):
            found[later] = earlier
    return found


def in_scale(figures: Sequence[Written], index: int, role: str, scale: str) -> Written:
    """That figure as the author gives it in that scale, or else converted."""
    figure = figures[index]
    if figure.unit == scale:
        return figure
    for pair in twins(figures).items():
        twin = figures[sum(pair) - index] if index in pair else None
        if twin and not is_slip(twin, figure):
            return twin
    return converted(figure, role, scale)


def converted(figure: Written, role: str, scale: str) -> Written:
    low, high = (
        None if end is None else _exact(end, figure.unit, scale) for end in (figure.value_min, figure.value_max)
    )
    celsius = celsius_of(figure)
    is_coarse = celsius >= (90 if role in _DIALLED else _FRYING)
    if low is None or high is None:  # a bound is never crossed
        step = 5 if is_coarse else 1
        low = None if low is None else math.ceil(round(low / step, 6)) * step
        high = None if high is None else math.floor(round(high / step, 6)) * step
    else:
        ends = [_on_dial(end, scale, role in _DIALLED) if is_coarse else _nearest(end, 1) for end in (low, high)]
        low, high = ends if low == high or ends[0] < ends[1] else (_nearest(low, 1), _nearest(high, 1))
    return replace(figure, value_min=low, value_max=high, unit=scale)


def converted_amount(amount: float, scale: str) -> float:
    """Degrees by which a heat changes, given in the other scale: 25°F is 15°C."""
    exact = amount * 1.8 if scale == "fahrenheit" else amount / 1.8
    return _nearest(exact, 5 if exact >= 10 else 1 if exact >= 1 else 0.1)


def _exact(value: float, unit: str, scale: str) -> float:
    if unit == "gas_mark" and scale == "fahrenheit" and value >= 1:
        return 250 + 25 * value  # the marks were laid out in Fahrenheit
    celsius = (value - 32) / 1.8 if unit == "fahrenheit" else to_celsius(value, unit) if unit in DIALS else value
    return celsius * 1.8 + 32 if scale == "fahrenheit" else celsius


def _on_dial(value: float, scale: str, is_device: bool) -> float:
    """Dials go by 10°C or 25°F. A figure that lies between two marks, or is that of oil, goes by 5."""
    step, reach = (25, 11 if is_device else 6) if scale == "fahrenheit" else (10, 4.5 if is_device else 0)
    mark = _nearest(value, step)
    return mark if abs(mark - value) <= reach else _nearest(value, 5)


def _nearest(value: float, step: float) -> float:
    return round(math.floor(value / step + 0.5) * step, 1) + 0.0  # never -0

"""Every figure of a temperature as it is written, with the kind of oven that the text gives it for."""

from pipeline.measures.scales import DIALS, to_celsius
from pipeline.measures.sentences import Figure, Sentence, Span
from pipeline.measures.types import Written

_MODES = {"fan": "fan", "conventional": "conventional", "plain_oven": "conventional"}
_SEPARATORS = frozenset("/,;|()[]")
_BEFORE, _AFTER = 5, 3  # tokens that may stand between the measure and a word for its kind of oven
_SAME = 8  # degrees Celsius by which cooks round a conversion


def written(s: Sentence, span: Span, unit: str) -> tuple[Written, ...]:
    """`unit` is that of the first figure."""
    names_kind = not s.language.oven_kinds.isdisjoint(s.words[max(span.start - 2 * _BEFORE, 0) : span.end + _BEFORE])
    if not span.restated and not names_kind:
        return (_as_written(span.low, span.high, unit, None),)
    start, end, value, *_ = span.figure or (span.start, span.end, span.low or span.high or 0)
    figures = [Figure(start, end, value, value, unit), *(_with_unit(other, value, unit) for other in span.restated)]
    modes = _modes(s, figures) if names_kind else {}
    ends = [(span.low, span.high)]
    for other in figures[1:]:
        low, high = sorted((other.low, other.high))
        ends.append((None if span.low is None else low, None if span.high is None else high))
    return tuple(_as_written(*ends[n], figure.unit or unit, modes.get(n)) for n, figure in enumerate(figures))


def _as_written(low: float | None, high: float | None, unit: str, mode: str | None) -> Written:
    return Written(None if low is None else float(low), None if high is None else float(high), unit, mode)


def _with_unit(figure: Figure, first: float, unit: str) -> Figure:
    if figure.unit:
        return figure
    heat = to_celsius(first, unit)
    return figure._replace(unit=min(("celsius", "fahrenheit"), key=lambda u: abs(to_celsius(figure.low, u) - heat)))


def _heat(figure: Figure) -> float:
    return to_celsius(figure.low, figure.unit or "celsius")


def _modes(s: Sentence, figures: list[Figure]) -> dict[int, str]:
    """The mode of each figure that has one, by its index."""
    modes: dict[int, str] = {}
    named = _named(s, max(figures[0].start - _BEFORE - 4, 0), min(figures[-1].end + _AFTER + 1, s.size))
    has_fan = any(key == "fan" for _, _, key in named)
    named.sort(key=lambda name: name[1] <= figures[0].start and figures[0].start - name[1] > 1)  # the far ones last
    for start, end, key in named:
        mode = "conventional" if s.is_negated(start, 2) else _MODES[key]
        owner = _owner(s, figures, start, end, mode) if has_fan or key != "plain_oven" else None
        if owner is not None and _heat(figures[owner]) >= 40:
            modes.setdefault(owner, mode)
    for n, figure in enumerate(figures):  # "160°C fan (320°F)" is one setting
        others = [m for m, other in enumerate(figures) if other.unit not in (figure.unit, *DIALS)]
        twin = min(others, key=lambda m: abs(_heat(figures[m]) - _heat(figure)), default=n)
        is_shared = twin in modes and (modes[twin] == "fan" or not has_fan)
        if figure.unit not in DIALS and is_shared and abs(_heat(figures[twin]) - _heat(figure)) <= _SAME:
            modes.setdefault(n, modes[twin])
    return modes


def _named(s: Sentence, at: int, last: int) -> list[tuple[int, int, str]]:
    named = []
    while at < last:
        end, key = max((s.skip(key, at), key) for key in _MODES)
        named += [(at, end, key)] * (end > at)
        at = max(end, at + 1)
    return named


def _owner(s: Sentence, figures: list[Figure], start: int, end: int, mode: str) -> int | None:
    """The figure that those words are said of."""
    left = max((n for n, figure in enumerate(figures) if figure.end <= start), default=None)
    right = min((n for n, figure in enumerate(figures) if figure.start >= end), default=None)
    sides = [n for n in (left, right) if n is not None and figures[n].unit not in DIALS]
    if not sides:
        return None
    if left is None:  # "a fan oven to 180°C", but not "160°C fan, then 200°C"
        between = s.words[max(start - 2, 0) : figures[0].start]
        is_own = figures[0].start - end <= _BEFORE and not any(word[0].isdigit() for word in between)
        return 0 if is_own else None
    if right is None:  # "180°C in a fan oven", but not "180°C, in a fan oven 10 minutes less"
        gap = s.words[figures[left].end : start]
        has_figure = any(word[:1].isdigit() for word in (*gap, *s.words[end : end + 4 * ("," in gap or "(" in gap)]))
        is_closed = s.words[end] == ")" or end == s.size or not {",", "(", ";"} & set(gap)
        is_choice = s.starts("or", end) or any(s.starts("or", at) for at in range(figures[left].end, start))
        return left if not is_choice and (s.words[end] == ")" or (is_closed and not has_figure)) else None
    apart = [_is_apart(s, figures[left].end, start), _is_apart(s, end, figures[right].start)]
    if len(sides) == 2 and apart[0] != apart[1]:
        return right if apart[0] else left
    return (min if mode == "fan" else max)(sides, key=lambda n: _heat(figures[n]))  # a fan oven is set lower


def _is_apart(s: Sentence, start: int, end: int) -> bool:
    return any(s.words[at] in _SEPARATORS or s.starts("or", at) for at in range(start, end))

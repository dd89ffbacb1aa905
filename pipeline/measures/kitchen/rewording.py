"""Put new figures into a temperature's own words. A result is two token indexes, and the text for what lies between."""

from collections.abc import Sequence
from itertools import pairwise

from pipeline.measures.kitchen.conversions import converted_amount, in_scale, twins
from pipeline.measures.numbers import read_number
from pipeline.measures.scales import DIALS
from pipeline.measures.sentences import Figure, Sentence, Span
from pipeline.measures.types import Written

SIGNS = {"celsius": "°C", "fahrenheit": "°F"}
_OPENERS, _CLOSERS = frozenset("(["), frozenset(")]")
_SEPARATORS = frozenset("/,;|=-、") | _OPENERS | _CLOSERS
_Place = tuple[int, int]


def reword(s: Sentence, span: Span, figures: Sequence[Written], role: str, scale: str) -> tuple[int, int, str] | None:
    """A figure that says another again goes. A gas mark stays, unless there is no figure in degrees."""
    if _is_interleaved(span):
        return reword_whole(s, span, in_scale(figures, 0, role, scale))
    read = _read(span)
    places = [_place(s, span, figure) for figure in read]
    has_degrees = any(figure.unit not in DIALS for figure in figures)
    repeats = twins(figures)
    texts = []
    for n, (figure, place) in enumerate(zip(figures, places, strict=True)):
        stays = (has_degrees or n > 0) if figure.unit in DIALS else read[n].unit == scale and not repeats
        texts.append(_text(s, *place) if stays else _figure_text(s, read[n], in_scale(figures, n, role, scale)))
    if repeats:
        return _without_repeats(s, span, figures, places, texts)
    gaps = [s.text[s.edges[2 * first[1] - 1] : s.edges[2 * second[0]]] for first, second in pairwise(places)]
    return places[0][0], places[-1][1], "".join(text + gap for text, gap in zip(texts, [*gaps, ""], strict=True))


def reword_whole(s: Sentence, span: Span, figure: Written) -> tuple[int, int, str]:
    """One figure in the place of all."""
    first = _read(span)[0]
    start, end = _place(s, span, first)[0], _end(s, span)
    text = _figure_text(s, first._replace(end=end) if _is_interleaved(span) else first, figure)
    return _bracketed(s, start, end, [text])


def digits(value: float) -> str:
    return f"{value:g}"


def _read(span: Span) -> list[Figure]:
    return [*filter(None, [span.figure]), *span.restated]


def _is_interleaved(span: Span) -> bool:
    """As in "400°F (200°C) to 450°F (230°C)"."""
    return bool(span.restated and span.figure and span.high is not None and span.high > span.figure.high)


def _text(s: Sentence, start: int, end: int) -> str:
    return s.text[s.edges[2 * start] : s.edges[2 * end - 1]] if start < end else ""


def _place(s: Sentence, span: Span, figure: Figure) -> _Place:
    """With its sign, and with a scale that stands before it."""
    start, end = figure.start, figure.end
    if figure.low < 0 or s.words[start - 1] == "+":
        start = start - 1 if s.words[start - 1] in ("-", "+") else s.back("minus", start)
        end = s.skip("below_zero", end)
    if (scale := s.language.scales.before(s.words, start)) and s.starts("scale_first", scale[0]):
        start = scale[0]
    if not figure.marked:
        end = s.skip("maybe_degrees", end)
    return max(start, span.start), min(end, span.end)


def _end(s: Sentence, span: Span) -> int:
    """Where the figures and their brackets end: before an "or more"."""
    last = _place(s, span, _read(span)[-1])[1]
    if not span.restated:
        return last
    end = next((at for at in range(last, span.end) if s.starts("or_more", at) or s.starts("or_less", at)), span.end)
    return end - (end > last and s.words[end - 1] in (",", "("))


def _figure_text(s: Sentence, old: Figure, new: Written) -> str:
    ends = list(dict.fromkeys(end for end in (new.value_min, new.value_max) if end is not None))
    sign = next((at for at in range(old.start, old.end) if s.words[at] in ("°", "℃", "℉")), None)
    unit = " " * (sign is not None and not s.touches(sign)) + SIGNS[new.unit]
    if len(ends) == 1:
        return digits(ends[0]) + _tolerance(s, old, new.unit) + unit
    first = read_number(s, old.start)
    if first and old.low >= 0 and first.value == max(old.low, old.high) > min(old.low, old.high):
        ends.reverse()  # "from 200 down to 180°C"
    joiner = _joiner(s, first.end if first else old.end, old.end)
    if min(ends) < 0 and not any(map(str.isalpha, joiner)):
        joiner = " – "
    return joiner.join(map(digits, ends)) + unit


def _tolerance(s: Sentence, old: Figure, scale: str) -> str:
    """As in "56 ± 0.5°C"."""
    at = next((after for at in range(old.start, old.end) if (after := s.skip("tolerance", at)) > at), None)
    slack = None if at is None else read_number(s, at)
    if not slack or not slack.value:
        return ""
    is_in_scale = (old.unit or s.language.scale) == scale
    return " ± " + digits(slack.value if is_in_scale else converted_amount(slack.value, scale))


def _joiner(s: Sentence, start: int, end: int) -> str:
    """The "to" of a range, with the space around it."""
    for at in range(start, end):
        if at < (after := max(s.skip(key, at) for key in ("to", "and", "or"))) < end:
            after = at + 1 if s.words[at] == "-" else after
            return s.text[s.edges[2 * at - 1] : s.edges[2 * after - 1]] + " " * (not s.touches(at))
    return "-"


def _without_repeats(
    s: Sentence, span: Span, figures: Sequence[Written], places: list[_Place], texts: list[str]
) -> tuple[int, int, str]:
    """Each figure that is left keeps the words for its kind of oven, or takes those of its twin."""
    end = _end(s, span)
    heads, tails = [""], []
    for n, (first, second) in enumerate(pairwise([*places, (end, end)])):
        runs = _runs(s, first[1], second[0])
        is_last = n + 1 == len(places)
        is_next = not is_last and (len(runs) > 1 or (figures[n + 1].mode and not figures[n].mode))
        heads.append(runs.pop() if is_next else "")
        tails.append(" ".join(filter(None, runs)))
    words = {n: (heads[n], tails[n]) for n in range(len(places))}
    for later, earlier in twins(figures).items():
        theirs = words.pop(later)
        words[earlier] = theirs if figures[later].mode and not any(words[earlier]) else words[earlier]
    parts = [" ".join(filter(None, (head, texts[n], tail))) for n, (head, tail) in words.items()]
    return _bracketed(s, places[0][0], end, parts)


def _runs(s: Sentence, start: int, end: int) -> list[str]:
    """The words between those tokens, cut at each separator. The slash of "Ober-/Unterhitze" is none."""
    runs, begin, at = [], start, start
    while at < end:
        cut = at + 1 if s.words[at] in _SEPARATORS else s.skip("or", at)
        if cut > at:
            runs.append(_text(s, begin, at))
            begin = cut
        at = max(cut, at + 1, *(s.skip(key, at) for key in ("fan", "conventional", "plain_oven")))
    return [*runs, _text(s, begin, end)]


def _bracketed(s: Sentence, start: int, end: int, parts: list[str]) -> tuple[int, int, str]:
    """Join the parts as the old figures were joined, and leave no bracket without its partner."""
    old = s.words[start:end]
    depth = sum((word in _OPENERS) - (word in _CLOSERS) for word in old)
    joiner = ", " if "," in old and "/" not in old else "/"
    opener = next((word for word in old if word in _OPENERS), "")
    closer = "]" if opener == "[" else ")"
    if depth > 0 and len(parts) == 1:  # "350°F (175°C, middle rack)"
        following = end + (s.words[end] in _SEPARATORS - _CLOSERS)
        if s.words[following] in _CLOSERS:
            return start, following + 1, parts[0]
        if s.words[following].isalpha() and s.words[following] not in s.language.starters:  # it starts no other edit
            return start, following + 1, f"{parts[0]} {opener}{s.written(following)}"
        return start, following, f"{parts[0]} {opener}"
    if depth >= 0 and opener and len(parts) > 1:
        return start, end, f"{parts[0]} {opener}{joiner.join(parts[1:])}{closer * (depth == 0)}"
    return start, end, joiner.join(parts) + closer * (depth < 0)

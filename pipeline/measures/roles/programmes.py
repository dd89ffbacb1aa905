"""The settings of a heated food processor, as in "10 min/100°C/speed 1", in any order and with any separator."""

from pipeline.measures.sentences import Sentence, Span

_REACH = 10  # tokens: a temperature and a direction may stand between a time and its speed
_JOINTS = ("and", "then", "until", "while")
SEPARATORS = ("/", "|")


def beside(s: Sentence, span: Span, key: str) -> list[int]:
    """Where the phrases of that list start, among the words that run on from either end of the span."""
    first, last = max(span.start - _REACH, 0), min(span.end + _REACH, s.size)
    if s.language.grammar[key].by_first.keys().isdisjoint(s.words[first:last]):
        return []
    return [i for i in range(first, last) if s.starts(key, i) and _runs_on(s, span, i)]


def _runs_on(s: Sentence, span: Span, i: int) -> bool:
    start, end = (span.end, i) if i >= span.end else (i, span.start)
    end -= end == i and s.follows("and", i)  # "100°C and speed 1"
    return all(tags.isdisjoint(_JOINTS) for tags in s.cues_after(start, end - start))


def has_speed(s: Sentence, span: Span) -> bool:
    """Whether a numbered or named speed is set with the span. A mixer's "high speed" is none."""
    for i in beside(s, span, "gear"):
        end = s.skip("gear", i)
        end += s.words[end] == ":"
        if s.starts("gear_alone", i) or (s.words[end][:1].isdigit() and not span.start <= end < span.end):
            return True
    return False


def is_separated(s: Sentence, span: Span) -> bool:
    return s.words[span.end] in SEPARATORS or s.words[span.start - 1] in SEPARATORS

"""Asks for one value: first whether the text states it, and then what it is."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from pipeline.engines.chat import Chat
from pipeline.engines.types import Sampling
from pipeline.store.writers import to_json
from pipeline.tasks import grounding
from pipeline.tasks.filling import figures, moments, stated
from pipeline.tasks.filling.found import Found
from pipeline.tasks.filling.validation import checked
from pipeline.tasks.keys import Key, escaped, literal

# Models end a string with one token such as `",` or `"}]`. With that token barred they would rather run on.
_END = r"[\]}]{0,4},?"
_DAY, _CLOCK = "[12][0-9]{3}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])", "([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9])?"
_PATTERNS = {
    "str": r'"([^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})+"',
    "int": r"-?(0|[1-9][0-9]{0,8})",  # fits int32
    "long": r"-?(0|[1-9][0-9]{0,17})",
    "float": r"-?(0|[1-9][0-9]{0,11})(\.[0-9]{1,8})?",
    "bool": "true|false",
    "date": f'"{_DAY}"',
    "time": f'"{_CLOCK}"',
    "datetime": f'"{_DAY}T{_CLOCK}"',
}
_NUMBERS = {"int": "integer", "long": "integer", "float": "number"}
_PATTERN_PIECES = 8000
_FIXED_TOKENS = 40  # for a value whose pattern has an end of its own
_NOTHING = re.compile(r"n/?a|null|none|unknown|unspecified|not (specified|stated|mentioned|given|provided|available)")


class Asker:
    def __init__(self, chat: Chat, text: str, grounded: bool, cap: int, enough: stated.Enough) -> None:
        self.chat, self._text, self._grounded, self._cap, self._enough = chat, text, grounded, cap, enough

    async def ask(self, key: Key, reply: str) -> Found:
        is_quoted = self.is_quoted(key)
        if is_quoted and key.type in _NUMBERS and not figures.suiting(key, self._text, self._figures):
            return Found()
        of_value = stated.odds_of_value(await self.chat.peek(reply))
        if not is_quoted:
            is_due = key.required or of_value >= 0
            return replace(await self._work_out(key, reply, ()), score=of_value) if is_due else Found()
        if of_value < stated.HOPELESS:
            return Found()
        in_text, options = await self._begin(key, reply, ())
        score = stated.score(of_value, in_text)
        if not options or score < self._enough.for_value:
            return Found()
        return replace(await self._take(key, reply, options), score=score)

    async def ask_item(self, key: Key, reply: str, earlier: Sequence[Found], of_list: float) -> Found:
        """A first item decides whether the list is stated. Before a later one, the model has said that it goes on."""
        taken = [item.value for item in earlier if item.value is not None]
        if not self.is_quoted(key):
            return await self._work_out(key, reply, taken)
        in_text, options = await self._begin(key, reply, taken)
        is_stated = earlier or stated.list_score(of_list, in_text) >= self._enough.for_list
        return await self._take(key, reply, options) if options and is_stated and in_text >= stated.ITEM else Found()

    def is_quoted(self, key: Key) -> bool:
        return self._grounded and key.type != "bool" and not key.choices and not key.parts

    @cached_property
    def _figures(self) -> list[figures.Figure]:
        return figures.figures(self._text)

    @cached_property
    def _pieces(self) -> list[grounding.Span]:
        return grounding.pieces(self._text)

    async def _begin(self, key: Key, reply: str, taken: Sequence[Any]) -> tuple[float, list[Any]]:
        """The odds that the model begins with something of the text, and what begins with the likeliest such token."""
        beginning: Callable[[str], list[Any]]
        if key.type in _NUMBERS:
            numbers = [n for n in figures.suiting(key, self._text, self._figures) if float(n) not in taken]
            opening, beginning = _space(reply), partial(figures.beginning, numbers)
        else:
            starts = grounding.starts(self._text, self._pieces, [word for word in taken if isinstance(word, str)])
            opening, beginning = _space(reply) + '"', partial(grounding.beginning, self._text, starts)
        ranking = await self.chat.peek(reply + opening)
        fitting = {token: beginning(token) for token, _ in ranking}
        return stated.odds(ranking, fitting.get), next(filter(None, fitting.values()), [])

    async def _take(self, key: Key, reply: str, options: list[Any]) -> Found:
        if key.type in _NUMBERS:
            return await self._number(key, reply, options)
        return await self._quote(key, reply + _space(reply) + '"', options)

    async def _number(self, key: Key, reply: str, numbers: Sequence[str]) -> Found:
        number, spans = numbers[0], figures.suiting(key, self._text, self._figures)
        if len(numbers) > 1:
            pattern = f"{_space(reply)}({'|'.join(map(literal, numbers))}){_END}"
            number = (await self.chat.write(reply, Sampling(_FIXED_TOKENS, pattern=pattern))).strip(" ]},")
        return _checked(key, number, spans.get(number))

    async def _quote(self, key: Key, reply: str, starts: Sequence[int]) -> Found:
        # A token can hold several pieces. Many starts get shorter runs, or the pattern would grow with their product.
        text, length = self._text, min(2 * self._cap, max(_PATTERN_PIECES // len(starts), 32))
        pattern = grounding.pattern_of(text, self._shaped(key, starts) or grounding.runs(self._pieces, starts, length))
        written = await self.chat.write(reply, Sampling(self._cap, pattern=f'({pattern})"{_END}'))
        quote, whole = read_value('"' + written)
        span = grounding.span_of(quote, text) if quote else None
        if span is None:
            return Found(problem=self._cut)
        if key.type == "str":
            whole = whole and len(grounding.pieces(quote)) < length
            return _checked(key, quote, span) if whole else Found(quote, span, problem=self._cut)
        # The quote's words may stand in several places, of which only one is in a date.
        places = [span, *(match.span() for match in re.finditer(re.escape(quote), text))][:8]
        moment = next(filter(None, (moments.read_moment(key.type, text, place) for place in places)), None)
        if moment is None:
            return Found(problem=f"is given as {quote!r}, which is no whole {key.type}")
        if moment.value is None:
            return Found(problem=f"is given as {text[slice(*moment.span)]!r}, in which day and month could be either")
        return Found(moment.value, moment.span)

    def _shaped(self, key: Key, starts: Sequence[int]) -> list[grounding.Run]:
        """The runs that have the key's pattern or format. One may follow a label, as in `Order A-17`."""
        shape = replace(key, limits=tuple(limit for limit in key.limits if limit[0] in ("pattern", "format")))
        if not shape.limits:
            return []
        near = [start for start, _ in self._pieces if any(0 <= start - first <= 24 for first in starts[:32])]
        valid = (
            (start, [end for end in ends if not checked(shape, self._text[start:end])[1]])
            for start, ends in grounding.runs(self._pieces, near, 2 * min(self._cap, 32))
        )
        return [run for run in valid if run[1]]

    async def _work_out(self, key: Key, reply: str, taken: Sequence[Any]) -> Found:
        choices = [to_json(choice) for choice in key.choices if choice not in taken]
        if key.choices and not choices:
            return Found()
        tokens = self._cap if key.type == "str" else 12 if key.type == "bool" else _FIXED_TOKENS
        if choices:
            tokens = max(len(choice.encode()) for choice in choices) + 8
        pattern = "|".join(map(escaped, choices)) or _PATTERNS[key.type]
        # The model writes a list's bracket itself. It knows ` ["` as one token, and after a lone ` [` writes nonsense.
        reply, lead = (reply.removesuffix(" ["), " [") if reply.endswith(" [") else (reply, " ")
        sampling = Sampling(tokens + len(lead.strip()), pattern=f"{escaped(lead)}({pattern}){_END}")
        if key.limits and not choices:
            sampling = replace(sampling, pattern=None, grammar=_grammar(key, lead))
        value, whole = read_value((await self.chat.write(reply, sampling)).lstrip().removeprefix("["))
        if not whole:
            return Found(value if key.type == "str" else None, problem=self._cut)
        if isinstance(value, str) and not choices and _NOTHING.fullmatch(value.strip(" .").lower()):
            return Found()
        return _checked(key, value, None)

    @property
    def _cut(self) -> str:
        return f"was cut at {self._cap} tokens; raise --max-value-tokens"


def read_value(written: str) -> tuple[Any, bool]:
    """A value from what the model wrote, and whether it was whole. A cut string keeps its complete characters."""
    written = written.strip()
    try:
        value, whole = json.JSONDecoder(strict=False).raw_decode(written)[0], True
    except ValueError:
        begun = re.match(r'"(?:[^"\\]|\\[^u]|\\u\w{4})*', written.rstrip("\ufffd"))
        value, whole = (json.loads(begun[0] + '"', strict=False) or None) if begun else None, False
    # An escape can spell half of a surrogate pair, which Parquet cannot hold.
    return value.encode(errors="ignore").decode() if isinstance(value, str) else value, whole


def _checked(key: Key, value: Any, span: grounding.Span | None) -> Found:
    typed, problem = checked(key, value)
    return Found(problem=f"is given as {value!r}, which {problem}") if problem else Found(typed, span)


def _grammar(key: Key, lead: str) -> str:
    """llguidance holds the value to its limits, under both engines."""
    schema = json.dumps({"type": _NUMBERS.get(key.type, "string"), **dict(key.limits)})
    return f"start: {to_json(lead)} value /[,}}\\]]/\nvalue: %json {schema}"


def _space(reply: str) -> str:
    return "" if reply.endswith("[") else " "

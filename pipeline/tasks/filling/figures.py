"""The numbers that a text gives, in digits or in words."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from pipeline.measures.numbers import read_number
from pipeline.measures.recipe import Recipe
from pipeline.tasks.filling import moments
from pipeline.tasks.grounding import Span
from pipeline.tasks.keys import Key

Figure = tuple[str, Span]  # as JSON writes it, and where it stands

_DIGITS = re.compile(r"[0-9]{1,3}(?:['’\u00a0\u202f][0-9]{3})+(?:[.,][0-9]+)?|(?:(?<![\w.])\.)?[0-9]+(?:[.,][0-9]+)*")
# Each is a way to write a number, with the sign that groups its thousands. 1,200 fits both.
_NOTATIONS = [
    (re.compile(rf"([1-9][0-9]{{0,2}}([{group}][0-9]{{3}})+|[0-9]*)([{point}][0-9]+)?"), group)
    for group, point in (",.", ".,")
]
_LONGEST = 30  # characters
_FACTORS = {"k": 3, "thousand": 3, "million": 6, "billion": 9, "bn": 9}
_FACTOR = re.compile(r"(k|bn| thousand| million| billion)\b", re.IGNORECASE)
_ON_THE_CLOCK = re.compile(r"(?<![a-z])(hour|time|clock|minute(?!s))", re.IGNORECASE)
_OF_A_DATE = re.compile(r"(?<![a-z])(year|month|day|date)(?![a-z])", re.IGNORECASE)


def figures(text: str) -> list[Figure]:
    """Each reading of each number. The parts of one, such as the 2 of `1 1/2`, are none."""
    spelt = list(_spelt(text))
    digits = [(reading, span) for reading, span in _in_digits(text) if not _within(span, [s for _, s in spelt])]
    found = []
    for reading, (start, end) in sorted(digits + spelt, key=lambda figure: figure[1][1]):
        if factor := _FACTOR.match(text, end):
            reading, end = f"{Decimal(reading).scaleb(_FACTORS[factor[0].strip().lower()]):f}", factor.end()
        found.append((reading, (start, end)))
    return found


def suiting(key: Key, text: str, found: list[Figure]) -> dict[str, Span]:
    """Those that the key could have, each where it first stands. Nobody has 15 guests by `3:15 pm`."""
    about, barred = f"{key.name} {key.description}", []
    if not _ON_THE_CLOCK.search(about):
        barred += [clock.span for clock in moments.times(text)]
    if not _OF_A_DATE.search(about):
        barred += [day.span for day in moments.dates(text, in_words=False)]
    suited: dict[str, Span] = {}
    for reading, span in found:
        whole, _, fraction = reading.partition(".")
        # 12.00 is a whole number, but 1.000 already has its reading as a thousand.
        is_whole = not fraction.strip("0") and len(fraction) != 3
        if not _within(span, barred) and (key.type == "float" or is_whole):
            suited.setdefault(reading if key.type == "float" else whole, span)
    return suited


def beginning(numbers: Iterable[str], token: str) -> list[str]:
    """A minus sign may have gone with the space before it, so it is left to the next step."""
    if token == "-":
        return [number for number in numbers if number.startswith("-")]
    return [number for number in numbers if token and number.lstrip("-").startswith(token.lstrip("-") or token)]


def _within(span: Span, others: list[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _in_digits(text: str) -> Iterator[Figure]:
    for match in _DIGITS.finditer(text):
        (start, end), written = match.span(), re.sub("[^0-9.,]", "", match[0])
        readings = [written.replace(group, "") for notation, group in _NOTATIONS if notation.fullmatch(written)]
        for reading in dict.fromkeys(map(_plain, readings)) if len(written) <= _LONGEST else ():
            if re.search(r"(?<![\w°])[-−]\Z", text[max(start - 2, 0) : start]):
                yield f"-{reading}", (start - 1, end)
            yield reading, (start, end)  # a dash may also open a line of a list
        if not readings:  # a date, or a list
            for part in re.finditer(f"[0-9]{{1,{_LONGEST}}}", match[0]):
                yield _plain(part[0]), (start + part.start(), start + part.end())


def _spelt(text: str) -> Iterator[Figure]:
    """Words and fractions, as the grammar reads them."""
    recipe = Recipe([text], None, None)
    for sentence in map(recipe.sentence, range(len(recipe.spans))):
        at = 0
        while sentence.words[at]:
            number = read_number(sentence, at)
            if number and number.value is not None:
                start, end = recipe.place(sentence, at, number.end)
                written = text[start:end]
                is_fraction = number.value % 1 and not re.fullmatch(r"[0-9.,]+|[0-9]+/[0-9]+", written)
                # Most languages say "a" and "one" alike, and "a table" is no count.
                if is_fraction or (number.in_words and (number.value != 1 or written.lower() == "one")):
                    yield f"{number.value:.4f}".rstrip("0").rstrip("."), (start, end)
                elif re.fullmatch("[1-7]/[2348]", written) and text[end : end + 1] != "/" and number.value < 1:
                    yield f"{number.value:.4g}", (start, end)
            at = number.end if number else at + 1


def _plain(written: str) -> str:
    return re.sub("^0+(?=[0-9])", "", "0" + written.replace(",", "."))

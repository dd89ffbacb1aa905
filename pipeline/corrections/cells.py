"""What a cell says, after a spreadsheet or a hand has been over it."""

import math
import re
import unicodedata
from collections.abc import Collection

from pipeline.corrections.sheet import Misfit
from pipeline.measures.text import is_unspaced

_GUARDS = re.compile(r"""\A'|(?<=[;\t\r\n])'(?=[ "]{0,8}[-=+@])""")  # `export` puts them before a formula's signs
_DASHES = ("-", "–", "—", "−")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([., ])\d{3}(\1\d{3})*(?P<decimals>[.,]\d{1,2})?")
_LOOK_ALIKES = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "−": "-"})
_JOINED = re.compile(r"\d[.,:/]?\d|\d ?[-–] ?\d")


def unguarded(cell: str) -> str:
    return _GUARDS.sub("", cell)


def plain(text: str) -> str:
    """The same for a text and for its cell, whatever guards, line ends and curly quotes that has gained."""
    return " ".join(unicodedata.normalize("NFC", unguarded(text)).translate(_LOOK_ALIKES).split())


def clears(cell: str) -> bool:
    return plain(cell) in _DASHES


def says(cell: str, text: str | None) -> bool:
    return clears(cell) if text is None else plain(cell) == plain(text)


def word(column: str, cell: str, allowed: Collection[str]) -> str | None:
    if clears(cell):
        return None
    spellings = {re.sub("[-_ ]", "", name): name for name in allowed}
    typed = re.sub("[-_ ]", "", plain(cell).lower())
    if found := spellings.get(typed) or spellings.get(typed.removesuffix("s")):
        return found
    raise Misfit(f"{column} cannot be {cell!r}; it takes {', '.join(allowed)}")


def words(column: str, cell: str, allowed: Collection[str]) -> tuple[str, ...]:
    """With semicolons, commas or spaces between them, or as a JSON list."""
    found = (word(column, name, allowed) for name in re.findall(r"""[^\s;,|'"\[\]]+""", cell))
    return tuple(dict.fromkeys(filter(None, found)))


def index(column: str, cell: str) -> int:
    if not (found := re.fullmatch(r"(\d{1,9})([.,]0*)?", plain(cell))):
        raise Misfit(f"{column} cannot be {cell!r}; it takes a whole number, from 0")
    return int(found[1])


def number(column: str, cell: str) -> float | None:
    if clears(cell):
        return None
    found = _readings(cell)
    if len(found) > 1:
        raise Misfit(f"{column} {cell!r} may be {found[0]:g} or {found[1]:g}; write it with no separator of thousands")
    if not found:
        raise Misfit(f"{column} cannot be {cell!r}; it takes a number")
    return found[0]


def shows(cell: str, value: float | None) -> bool:
    """Whether the cell is that value, in any locale and cut to the digits that a spreadsheet saves."""
    if value is None:
        return clears(cell)
    return any(math.isclose(reading, value, rel_tol=1e-6) for reading in _readings(cell))


def places(cell: str, step: str) -> list[tuple[int, int]]:
    """Where the cell's words stand whole in the step; in another case only if they do not stand there as typed."""
    searched = step.translate(_LOOK_ALIKES)
    typed = [" ".join(cell.translate(_LOOK_ALIKES).split()), plain(cell), unicodedata.normalize("NFD", plain(cell))]
    for case in (re.NOFLAG, re.IGNORECASE):
        for text in filter(None, typed):
            matches = re.finditer(r"\s+".join(map(re.escape, text.split())), searched, case)
            if found := [match.span() for match in matches if not any(_cuts(step, at) for at in match.span())]:
                return found
    return []


def _readings(cell: str) -> list[float]:
    text, found = plain(cell), []
    if _NUMBER.fullmatch(text):
        found.append(float(text.replace(",", ".")))
    # 1.125 is an hour and an eighth, but nobody ends a fraction in 0.
    if (grouped := _THOUSANDS.fullmatch(text)) and not (found and "." in text and not text.endswith("0")):
        whole = re.sub(r"\D", "", text.removesuffix(grouped["decimals"] or ""))
        found.append(float(whole + (grouped["decimals"] or "").replace(",", ".")))
    return found


def _cuts(step: str, at: int) -> bool:
    """Whether that offset lies within a word or a figure: "5 minutes" is not in "15 minutes", nor in "1.5 minutes"."""
    if not 0 < at < len(step):
        return False
    if step[at - 1 : at + 1].isalpha():
        return not is_unspaced(step[at - 1]) and not is_unspaced(step[at])
    joins = (_JOINED.match(step, start) for start in range(max(at - 4, 0), at))
    return any(join and join.end() > at for join in joins)

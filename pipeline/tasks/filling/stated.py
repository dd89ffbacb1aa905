"""Whether a text states a value, told from what the model would write if it were left free.

A small model with no answer seldom writes null. It begins a word that the text does not have: `Paris`, `unknown`, `1`.
So the main sign is how surely the value's first token is one of the text's, and the odds against null count for less.

For a list it is the other way round. Its items compete to be first, so that none is sure, while the odds of opening it
at all tell much.

The figures were chosen on calibration.jsonl and lists-calibration.jsonl, in examples/stated.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

Ranking = Sequence[tuple[str, float]]  # tokens and their log probabilities

# All of these are log odds.
_ENOUGH, _ENOUGH_FOR_OTHERS = {"granite-4.0-350m": 3.0}, 0.0  # of `score`
SURE = 9.0  # of `score`: a value below this may be another key's
HOPELESS = -2.0  # against null: below this, nothing more is asked
ITEM = -1.0  # that a list's next item is from the text
_NULL_WEIGHT, _SUREST = 0.3, 9.0
_OPENING_WEIGHT, _FIRST_ITEM_WEIGHT = 0.47, 0.15  # which put a list on the scale of `score`
CALIBRATION = SURE, HOPELESS, ITEM, _NULL_WEIGHT, _SUREST, _OPENING_WEIGHT, _FIRST_ITEM_WEIGHT
_AFTER_AN_EMPTY_LIST = 0.4  # of a list's bar: a model that has been shown `[]` opens every list less surely
_UNRANKED = -16.0  # for what is not among the likeliest tokens


@dataclass(frozen=True)
class Enough:
    """The least score of what is stated."""

    for_value: float
    for_list: float


def enough(model: str, worked: Sequence[object]) -> Enough:
    """Models differ in how sure they are, so only a measured one has a high bar. `worked` are the examples' values."""
    bar = next((bar for name, bar in _ENOUGH.items() if name in model.lower()), _ENOUGH_FOR_OTHERS)
    return Enough(bar, bar * _AFTER_AN_EMPTY_LIST if any(map(_has_empty_list, worked)) else bar)


def _has_empty_list(value: object) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value == [] or any(map(_has_empty_list, parts))


def chance(ranking: Ranking, fits: Callable[[str], object]) -> float:
    """The log probability that the next token fits."""
    return math.log(sum(math.exp(own) for token, own in ranking if fits(token)) + math.exp(_UNRANKED))


def odds(ranking: Ranking, fits: Callable[[str], object]) -> float:
    own = chance(ranking, fits)
    return min(own - math.log(max(1 - math.exp(own), math.exp(_UNRANKED))), _SUREST)


def odds_of_value(ranking: Ranking) -> float:
    """Against null, where a value is due."""
    is_nothing = re.compile(r'\s*(null|none|""|\[\])', re.IGNORECASE).match
    return chance(ranking, lambda token: not is_nothing(token)) - chance(ranking, is_nothing)


def score(of_value: float, in_text: float) -> float:
    return _NULL_WEIGHT * of_value + in_text


def list_score(of_list: float, in_text: float) -> float:
    """`in_text` is that of its first item."""
    return _OPENING_WEIGHT * of_list + _FIRST_ITEM_WEIGHT * in_text

"""What a model that we did not tune is told before a recipe, and how each question about it is put."""

import re

from pipeline.measures.types import Measure

_BEFORE, _AFTER = 200, 140  # characters of a span's sentence that its question repeats

INSTRUCTIONS = """\
You read a recipe and describe each part in [brackets], using only the recipe's own words.
action: the one verb that the time measures, which is most often the last verb before it. Not let or allow.
food: the food that this is done to, never a pan or an oven. If the sentence does not name it, the food last added in \
that step, or null.
until: the words that tell when that time is over, or null.
device: oven, stove, grill or appliance.
role of a time: cook (with heat), prep (working, no heat), wait (left alone), storage (how long it keeps), \
or timing (an interval, or a point within other time).
role of a temperature: oven, stovetop, grill, appliance, liquid, food (its inside) or ambient.

Step 1: Heat the oil in a pan over medium heat. Add the leeks and celery; cook, stirring, until soft, about 6 minutes. \
Pour in the stock and simmer for 20 minutes. Add the peas; boil 2 minutes more.
Step 2: Bake in the hot oven for 30 minutes, or until golden brown. Take the tart out and let stand for 1 hour.
Step 3: Whisk the eggs until pale, about 4 minutes. Cover the bowl, and allow to chill overnight.
Step 4: Den Teig 10 Minuten kneten, bis er glatt ist.

Step 1: Add the leeks and celery; cook, stirring, until soft, about [6 minutes].
action: "cook", food: "leeks and celery", until: "until soft", device: stove
Step 1: Pour in the stock and simmer for [20 minutes].
action: "simmer", food: "leeks and celery", device: stove
Step 1: Add the peas; boil [2 minutes] more.
action: "boil", food: "peas", device: stove
Step 2: Bake in the hot oven for [30 minutes], or until golden brown.
action: "bake", food: null, until: "until golden brown", device: oven
Step 2: Take the tart out and let stand for [1 hour].
role: wait, action: "stand", food: "tart"
Step 3: Whisk the eggs until pale, about [4 minutes].
action: "whisk", food: "eggs", until: "until pale"
Step 3: Cover the bowl, and allow to chill [overnight].
action: "chill", food: "eggs"
Step 4: Den Teig [10 Minuten] kneten, bis er glatt ist.
action: "kneten", food: "Teig", until: "bis er glatt ist"
"""


def step_line(number: int, text: str) -> str:
    return f"Step {number + 1}: {' '.join(text.split())}"


def reach(measure: Measure, sentence: tuple[int, int]) -> tuple[int, int]:
    return max(sentence[0], measure.char_start - _BEFORE), min(sentence[1], measure.char_end + _AFTER)


def question(step: str, measure: Measure, sentence: tuple[int, int]) -> str:
    start, end = reach(measure, sentence)
    before, after = (
        re.sub(r"[\[\]]", "", text) for text in (step[start : measure.char_start], step[measure.char_end : end])
    )
    return step_line(measure.step, f"{before}[{measure.text}]{after}")

"""What a model that we did not tune is told before a recipe, and how each question about it is put."""

import re

from pipeline.measures.types import Measure

_BEFORE, _AFTER = 200, 140  # characters of a span's sentence that its question repeats

INSTRUCTIONS = """\
You read a recipe and describe each part in [brackets], using only the recipe's own words.
action: the one verb that says what goes on during that time.
food: what that is done to. If the sentence does not name it, the food last added in that step, or null.
until: the words that tell when that time is over, or null.
device: oven, stove, grill, appliance, or none where no heat is on.
role of a time: cook (with heat), prep (working, no heat), wait (left alone), storage (how long it keeps), \
or timing (an interval, or a point within other time).
role of a temperature: oven, stovetop, grill, appliance, liquid, food (its inside) or ambient.

Step 1: Heat the oil in a pan over medium heat. Add the leeks and celery; cook, stirring, until soft, about 6 minutes. \
Pour in the stock, cover and simmer for 20 minutes.
Step 2: Place the tart in the hot oven and bake 30 minutes, or until golden brown. Let it cool for 1 hour.
Step 3: Cover and refrigerate overnight.
Step 4: Den Teig 10 Minuten kneten, bis er glatt ist.

Step 1: Add the leeks and celery; cook, stirring, until soft, about [6 minutes].
action: "cook", food: "leeks and celery", until: "until soft", device: stove
Step 1: Pour in the stock, cover and simmer for [20 minutes].
action: "simmer", food: null, until: null, device: stove
Step 2: Place the tart in the hot oven and bake [30 minutes], or until golden brown.
action: "bake", food: "tart", until: "until golden brown", device: oven
Step 2: Let it cool for [1 hour].
role: wait, action: "cool", food: "tart", until: null, device: none
Step 3: Cover and refrigerate [overnight].
action: "refrigerate", food: null, until: null, device: none
Step 4: Den Teig [10 Minuten] kneten, bis er glatt ist.
action: "kneten", food: "Teig", until: "bis er glatt ist", device: none"""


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

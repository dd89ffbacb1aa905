"""How a model that we did not tune is asked about a span: through its chat template, with examples."""

from collections.abc import Sequence

from pipeline.engines.types import Prompt, Sampling, Turn
from pipeline.measures.types import Proposal, Stray
from pipeline.tasks import questions

_REACH = 160  # characters of the sentence on each side

_INSTRUCTIONS = """\
You read a recipe sentence and say in one word what the part in [brackets] is for.
A time is: cook (with heat), prep (working, no heat), wait (left alone to cool, chill, rise or soak), \
storage (how long it keeps, or made ahead), or timing (an interval, or a point within other time).
A temperature is that of: oven, stovetop, grill, appliance (slow cooker, microwave, air fryer), \
liquid (oil, water, a boil or simmer), food (the inside of meat or bread), or ambient (room, fridge, freezer).
If it is neither a time nor a temperature, say none.

Roast the squash for [40 minutes]. -> cook
Whisk the cream for [2 minutes]. -> prep
Let the loaf cool for [1 hour]. -> wait
The sauce keeps for [up to 5 days]. -> storage
Baste [every 15 minutes]. -> timing
Bake at [190°C]. -> oven
Melt the butter over [low heat]. -> stovetop
Heat the broiler to [high]. -> grill
Set the slow cooker to [Low]. -> appliance
Bring the stock to a [boil]. -> liquid
Cook until the centre reads [63°C]. -> food
Serve at [room temperature]. -> ambient
Beat on [medium] speed. -> none"""


def prompt(steps: Sequence[str], item: Proposal | Stray, sampling: Sampling) -> Prompt:
    span = questions.span_of(item)
    step, (start, end) = steps[span.step], item.sentence
    before = step[max(start, span.char_start - _REACH) : span.char_start]
    after = step[span.char_end : min(end, span.char_end + _REACH)]
    text = f"{before}[{step[span.char_start : span.char_end]}]{after}\nOne of: {', '.join(sampling.choices[::-1])}."
    return Prompt(text, (Turn(sampling),), prefix=_INSTRUCTIONS, chat=True)

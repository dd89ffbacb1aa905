"""What each of a token's logits means. vLLM gives an encoder one linear head, so all outputs share it."""

from itertools import count

from pipeline.measures.types import QUOTES, ROLES

NONE = "none"
CLASSES = (NONE, *ROLES["temperature"], *ROLES["duration"])
LEVELS = ("low", "medium-low", "medium", "medium-high", "high", "boil", "simmer", "room")
FORMS = ("figure", "vague", *LEVELS)
DEVICES = (NONE, "oven", "stovetop", "grill", "appliance", "liquid", "ambient")
FLAGS = ("meanwhile", "restated", "preheat", "alternative")
LINK_WIDTH = 16

_columns = count()


def _take(width: int) -> slice:
    taken = [next(_columns) for _ in range(width)]
    return slice(taken[0], taken[-1] + 1)


# Of a measure's tokens
CLASS = _take(len(CLASSES))
FORM = _take(len(FORMS))
# Of a temperature's tokens
LASTS = _take(1).start  # times are apt to run at it
# Of a time's tokens
DEVICE = _take(len(DEVICES))
HEAT_FOLLOWS = _take(1).start  # as in "8 hours on low"
IN_OVEN = _take(1).start
FLAG = _take(len(FLAGS))
UNSAID = _take(len(QUOTES))  # the step has no such quote
QUERY = _take(len(QUOTES) * LINK_WIDTH)
# Of any token, for each kind of quote
KEY = _take(len(QUOTES) * LINK_WIDTH)
SALIENCE = _take(len(QUOTES))
OPENS = _take(len(QUOTES))  # if it is in such a quote, it is the first token
CLOSES = _take(len(QUOTES))
HIDES = _take(2 * len(QUOTES))  # a time cannot see past it: looking back, and looking ahead
# Of any token, for each device
ENDS = _take(len(DEVICES))  # it ends the setting, as "reduce the heat" and "in another pan" do

WIDTH = next(_columns)

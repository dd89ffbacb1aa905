"""The prep, cook and total time that a record states in fields of its own."""

import re
from collections.abc import Iterable
from datetime import timedelta

from pipeline.sources.scalars import Fields, plain_name, scalar

Declared = tuple[str | None, str | None, str | None]
TimeField = tuple[int, str, str]  # its place in Declared, its name, and the unit that the name gives

# As `plain_name` spells them. The second group of each is a time only where no better field is.
_KINDS = (
    (
        "prep(?:aration)?(?:time|duration)?|timeprep|vorbereitungszeit|arbeitszeit|temp(?:s|o)d[ei]pr[ée]para\\w+"
        "|tiempodepreparación|tempodepreparo|voorbereidingstijd|förberedelsetid|forberedelsestid",
        "workingtime|activetime|handsontime",
    ),
    (
        "cook(?:ing)?(?:time|duration)?|timecook|kochzeit|garzeit|tempsdecuisson|cuisson|tiempodecocción"
        "|tempodicottura|tempodecoz\\w+|kooktijd|tillagningstid|tilberedningstid",
        "performtime|bak(?:e|ing)time|backzeit",  # the first is Mealie's
    ),
    (
        "total(?:time|duration)|total(?=.)|timetotal|readyin|gesamtzeit|tempstotal|tiempototal|tempototale?|totaletijd",
        "time(?:required)?|duration|(?=minutes$)",
    ),
)
_UNIT = "(?:in)?(?:(?P<seconds>sec(?:ond)?s?)|(?P<hours>h(?:ou)?rs?|h)|min(?:ute)?s?)?"
_NAMES = [(kind, re.compile(f"(?:{names[rank]}){_UNIT}")) for rank in (0, 1) for kind, names in enumerate(_KINDS)]
_GROUPS = ("times", "time")  # {"times": {"prep": ..., "cook": ...}}
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")


def time_fields(names: Iterable[str]) -> tuple[TimeField, ...]:
    """Best first."""
    plain = {name: plain_name(name) for name in names}
    if "cookingduration" in plain.values():  # Crouton, whose `duration` is the preparation alone
        plain = {name: "preptime" if spelt == "duration" else spelt for name, spelt in plain.items()}
    if "workingtime" in plain.values():  # Tandoor, which exports its `waiting_time` as `cookTime`
        plain = {name: "cooktime" if spelt == "waitingtime" else spelt for name, spelt in plain.items()}
    return tuple(
        (kind, name, match.lastgroup or "")
        for kind, pattern in _NAMES
        for name, spelt in plain.items()
        if (match := pattern.fullmatch(spelt)) and spelt not in ("preparation", "cooking")
    ) + tuple((2, name, "") for name, spelt in plain.items() if spelt == "times")


def declared_in(fields: Fields, found: tuple[TimeField, ...]) -> Declared:
    times: list[str | None] = [None, None, None]
    for kind, name, unit in found:
        value = fields[name]
        if isinstance(value, dict) and plain_name(name) in _GROUPS:
            inner = {f"{key}time" if key == "total" else str(key): item for key, item in value.items()}
            group = declared_in(inner, tuple(field for field in time_fields(inner) if field[1] not in _GROUPS))
            times = [time or other for time, other in zip(times, group, strict=True)]
        elif times[kind] is None:
            times[kind] = _as_text(value, unit)
    return times[0], times[1], times[2]


def _as_text(value: object, unit: str) -> str | None:
    if isinstance(value, timedelta):
        value, unit = round(value.total_seconds()), "seconds"
    if isinstance(value, dict) and "maxValue" in value:  # schema.org's Duration
        value = value["maxValue"]
    text = scalar(value)
    if not text or text == "NA" or len(text) > 200:
        return None
    if _NUMBER.fullmatch(text):  # apps store 0 or -1 where no time was entered, and `time` may be a timestamp
        return f"{text} {unit}".strip() if 0 < float(text.replace(",", ".")) < 1e7 else None
    return text

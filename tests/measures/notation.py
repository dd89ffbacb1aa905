"""A short notation for what a step must give, shared by the tables of examples."""

from pipeline.measures import select

_SIZES = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def _time(seconds):
    return next(f"{seconds / size:g}{unit}" for unit, size in _SIZES.items() if seconds % size == 0 or size == 1)


def value(m):
    """`boil`, `180C`, `90m`, `10m..15m`, `2h..`, or `?` for a time with no number."""
    if m.level:
        return m.level
    ends = (m.seconds_min, m.seconds_max) if m.kind == "duration" else (m.celsius_min, m.celsius_max)
    low, high = ("" if end is None else _time(end) if m.kind == "duration" else f"{end:g}C" for end in ends)
    return (low or "?") if low == high else f"{low}..{high}"


def values(step, language=None):
    """The values of a step's measures, then `unread` for each figure that is left so."""
    selection = select([step], language=language)
    found = [value(p.measure) for p in selection.proposals if p.keep]
    return " ".join(found + ["unread"] * len(selection.unread))

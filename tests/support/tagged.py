"""Rows as a tagger would fill them, for tests of the pages that need no model."""

from pipeline.measures.kitchen import work_out
from pipeline.measures.rows import to_row
from pipeline.measures.types import QUOTES, Measure, Quote, Written


def time(text, role, low, high=None, **fields):
    """In minutes."""
    seconds = {"seconds_min": low and low * 60, "seconds_max": (high or low) and (high or low) * 60}
    return {"text": text, "kind": "duration", "role": role} | seconds | fields


def heat(text, role, celsius=None, *written, **fields):
    figures = tuple(Written(value, value, *rest) for value, *rest in written)
    values = {"value_min": written[0][0], "value_max": written[0][0], "unit": written[0][1]} if written else {}
    values |= {"celsius_min": celsius, "celsius_max": celsius, "written": figures}
    return {"text": text, "kind": "temperature", "role": role} | values | fields


def tagged(title, *steps, language="en", **columns):
    """Each step is its text, followed by its measures. A quote is given as its words."""

    def quote(text, words):
        return Quote(text.index(words), text.index(words) + len(words), words)

    measures = []
    for step, (text, *found) in enumerate(steps):
        for fields in found:
            span, quotes = quote(text, fields["text"]), {n: quote(text, fields[n]) for n in QUOTES if n in fields}
            measures.append(Measure(step, span.char_start, span.char_end, **fields | quotes))
    texts = [text for text, *_ in steps]
    in_oven = {n for n, m in enumerate(measures) if m.heat is not None and measures[m.heat].role == "oven"}
    return (
        {"source_uri": "s3://recipes/a.jsonl", "record": 0, "id": "a", "fingerprint": title, "extractor": "tagger"}
        | {"title": title, "language": language, "status": "ok", "steps": texts, "kept": [], "oven_stages": []}
        | work_out(texts, None, measures, in_oven, True)
        | {"measures": list(map(to_row, measures))}
        | columns
    )


SQUASH = tagged(
    "Squash with lentils",
    ("Heat the oven to 400°F (200°C).", heat("400°F (200°C)", "oven", 204.4, (400, "fahrenheit"), (200, "celsius"))),
    (
        "🎃🔥 Roast the squash for 35 to 40 minutes, until the edges char.",
        time("35 to 40 minutes", "cook", 35, 40, action="Roast", food="squash", until="until the edges char", heat=0),
    ),
    (
        "Meanwhile simmer the lentils over low heat for 20 minutes.",
        heat("low heat", "stovetop", level="low"),
        time("20 minutes", "cook", 20, action="simmer", food="lentils", heat=2, flags=("meanwhile",)),
    ),
    (
        "Turn the oven down to 180°C and toast the bread 2 minutes per side.",
        heat("180°C", "oven", 180, (180, "celsius")),
        time("2 minutes per side", "cook", 2, per="side", action="toast", food="bread", heat=4),
    ),
    ("Toss, and let it stand for 5 minutes.", time("5 minutes", "wait", 5, action="stand")),
    ("Serve.",),
)
SORBET = tagged(
    "Sorbet",
    ("Churn for a few minutes.", time("a few minutes", "prep", None, action="Churn", flags=("vague",))),
    (
        "Freeze overnight at -20 to -18 °C.",
        time("overnight", "wait", None, action="Freeze", heat=2, flags=("overnight",)),
        heat("-20 to -18 °C", "ambient", -20, celsius_max=-18, value_min=-20, value_max=-18, unit="celsius"),
    ),
    ("Soften for 10 minutes.", time("10 minutes", "wait", 10, action="Soften")),
)
ARABIC = tagged(
    "دجاج بالفرن",
    (
        "Pyrex يوضع في الفرن على 200 درجة ويخبز الدجاج 25 دقيقة حتى يحمر.",
        heat("200 درجة", "oven", 200, (200, "celsius")),
        time("25 دقيقة", "cook", 25, action="يخبز", food="الدجاج", until="حتى يحمر", heat=0),
    ),
    language="ar",
)
CHINESE = tagged(
    "𩸽鱼",
    (
        "𩸽鱼放入烤箱，180度烤15分钟至金黄。",
        heat("180度", "oven", 180, (180, "celsius")),
        time("15分钟", "cook", 15, action="烤", food="𩸽鱼", until="至金黄", heat=0),
    ),
    language="zh",
)

"""The values of English measures: spans, bounds, units, flags, and what is no measure."""

import pytest

from pipeline.measures import read_quote, select

MINUTE, HOUR, DAY = 60, 3600, 86400


def found(*steps, **context):
    return [p.measure for p in select(steps, **context).proposals if p.keep]


@pytest.mark.parametrize(
    ("before", "span", "after", "low", "high"),
    [
        ("Heat the oven to ", "350 degrees F (175 degrees C)", ".", 176.7, 176.7),
        ("Heat the oven to ", "200C/180C fan/gas 6", ".", 200, 200),
        ("Heat the oven to ", "220°C (425°F) (200°C fan)", ".", 220, 220),
        ("Heat the oven to ", "375 degrees", ".", 190.6, 190.6),
        ("Heat the oven to ", "180 degrees", ".", 180, 180),
        ("Heat the oven to ", "180ºC", ".", 180, 180),
        ("Heat the oven to ", "400Â°F", ".", 204.4, 204.4),
        ("Heat the oven to ", "400 deg. F", ".", 204.4, 204.4),
        ("Heat the oven to ", "190℃", ".", 190, 190),
        ("Heat the oven to ", "400°F (200°C) to 450°F (230°C)", ".", 204.4, 232.2),
        ("Bake at ", "350", " until golden.", 176.7, 176.7),
        ("Slide it into a ", "325-degree", " oven.", 162.8, 162.8),
        ("Warm the milk to ", "105 to 115°F", ".", 40.6, 46.1),
        ("The dough should be ", "between 65 and 70°F (18 and 21°C)", ".", 18.3, 21.1),
        ("The thigh should read ", "at least 165°F", ".", 73.9, None),
        ("The thigh should read ", "165°F or higher", ".", 73.9, None),
        ("Keep the fish ", "below 40°F", ".", None, 4.4),
        ("Do not let the custard go ", "above 82°C", ".", None, 82),
        ("Bring the oil up to ", "180°C", ".", 180, 180),
        ("Freeze at ", "-18°C", ".", -18, -18),
        *[
            ("Bake at ", f"gas mark {mark}", ".", celsius, celsius)
            for mark, celsius in enumerate((140, 150, 170, 180, 190, 200, 220, 230, 240), 1)
        ],
    ],
)
def test_temperatures(before, span, after, low, high):
    [m] = found(before + span + after)
    assert (m.text, m.char_start, m.kind, m.celsius_min, m.celsius_max) == (span, len(before), "temperature", low, high)


@pytest.mark.parametrize(
    ("text", "span", "level"),
    [
        ("Set a pan over medium-high heat.", "medium-high heat", "medium-high"),
        ("Set a pan over moderately high heat.", "moderately high heat", "medium-high"),
        ("Set a pan over a low to medium flame.", "low to medium flame", "medium-low"),
        ("Reduce the heat to low and cover.", "low", "low"),
        ("Set the slow cooker on Low.", "Low", "low"),
        ("Microwave on high until melted.", "high", "high"),
        ("Finish in a moderate oven.", "moderate oven", "medium"),
        ("Finish in a hot oven.", "hot oven", "high"),
        ("Lay the corn over hot coals.", "hot coals", "high"),
        ("Lay the corn over medium-hot coals.", "medium-hot coals", "medium-high"),
        ("Bring to a boil.", "boil", "boil"),
        ("Cover with boiling water.", "boiling", "boil"),
        ("Let the soup simmer.", "simmer", "simmer"),
        ("Serve at room temperature.", "room temperature", "room"),
    ],
)
def test_levels(text, span, level):
    [m] = found(text)
    assert (m.text, m.level, m.celsius_min, m.celsius_max) == (span, level, None, None)


@pytest.mark.parametrize(
    ("before", "span", "after", "low", "high"),
    [
        ("Bake about ", "10 minutes", ".", 600, 600),
        ("Bake ", "10 more minutes", ".", 600, 600),
        ("Bake ", "10 minutes", " more.", 600, 600),
        ("Bake ", "1 to 1 1/2 hours", ".", HOUR, 5400),
        ("Bake ", "1-1/2 hours", ".", 5400, 5400),
        ("Bake ", "1 hour 15 minutes", ".", 4500, 4500),
        ("Bake ", "1h15", ".", 4500, 4500),
        ("Bake ", "1 hour and 15 to 25 minutes", ".", 4500, 5100),
        ("Bake ", "45 minutes to 1 hour", ".", 2700, HOUR),
        ("Bake ", "half an hour", ".", 1800, 1800),
        ("Bake ", "an hour and a half", ".", 5400, 5400),
        ("Bake ", "twenty-five minutes", ".", 1500, 1500),
        ("Bake ", "between 20 and 25 minutes", ".", 1200, 1500),
        ("Fry ", "a minute or two", ".", 60, 120),
        ("Fry ", "3 minutes", " per side.", 180, 180),
        ("Chill ", "at least 2 hours", ".", 2 * HOUR, None),
        ("Chill ", "2 hours or longer", ".", 2 * HOUR, None),
        ("Chill ", "up to 3 days", ".", None, 3 * DAY),
        ("Chill ", "at least 2 hours and up to 1 day", ".", 2 * HOUR, DAY),
        ("Chill ", "at least 1 hour or up to 2 days", ".", HOUR, 2 * DAY),
        ("Chill ", "at least 1 hour but no more than 4 hours", ".", HOUR, 4 * HOUR),
        ("Do not marinate ", "more than 2 hours", ".", None, 2 * HOUR),
        ("It keeps ", "a week", ".", 7 * DAY, 7 * DAY),
        ("It keeps ", "2 months", ".", 60 * DAY, 60 * DAY),
        ("It keeps ", "a year", ".", 365 * DAY, 365 * DAY),
        ("Make it ", "2 days", " ahead.", 2 * DAY, 2 * DAY),
        ("Soak ", "overnight", ".", None, None),
        ("Fry ", "a few minutes", ".", None, None),
        ("Fry ", "a couple of minutes", ".", None, None),
        ("Chill ", "several hours", ".", None, None),
    ],
)
def test_durations(before, span, after, low, high):
    [m] = found(before + span + after)
    assert (m.text, m.char_start, m.kind, m.seconds_min, m.seconds_max) == (span, len(before), "duration", low, high)


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Sear over high heat (450°F).", ["high heat", "450°F"]),
        ("Chill 8 hours or overnight.", ["8 hours", "overnight"]),
        ("Chill at least 1 hour or up to several hours.", ["at least 1 hour", "up to several hours"]),
        ("Grill 8 minutes for rare, 10 for medium.", ["8 minutes", "10"]),
        ("Bake at 160°C (320°F), 60 to 80 minutes.", ["160°C (320°F)", "60 to 80 minutes"]),
        ("Bake at 220°C, then at 180°C.", ["220°C", "180°C"]),
    ],
)
def test_separate_measures(text, spans):
    assert [m.text for m in found(text)] == spans


@pytest.mark.parametrize(
    "text",
    [
        "Rotate the pan 90 degrees.",
        "Cut at a 45-degree angle.",
        "Beat on high until stiff.",
        "Mix on medium speed, then increase the speed to high.",
        "Sift into a medium bowl.",
        "Use a medium heat-proof bowl.",
        "Cook at high pressure.",
        "Microwave at 50% power, or 600 watts.",
        "Peel the hard-boiled eggs.",
        "Melt it in a double boiler.",
        "Heat through, but do not boil.",
        "Reduce heat.",
        "Lower the oven by 25 degrees.",
        "Serve warm, hot or cold, or chill or freeze it.",
        "Slide it into a hot pan for a while.",
        "Tip it into a second bowl.",
        "Stir in the minute rice.",
        "Cube the day-old bread and the 2-day-old rice.",
        "The next day, unmould it.",
        "Start at 7:30 am.",
        "Fold 3 times, until golden, briefly.",
        "Add the triple sec.",
        "Pipe with a 1M tip.",
    ],
)
def test_not_a_measure(text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("text", "low", "high", "unit", "per"),
    [
        ("Bake at 350°F (175°C).", 350, 350, "fahrenheit", None),
        ("Bake at gas 4.", 4, 4, "gas_mark", None),
        ("Bake 1 hour 15 minutes.", 75, 75, "minute", None),
        ("Bake 45 minutes to 1 hour.", 45, 60, "minute", None),
        ("Freeze up to 2 months.", None, 2, "month", None),
        ("Fry 3 minutes on each side.", 3, 3, "minute", "side"),
        ("Fry 4 minutes per batch.", 4, 4, "minute", "batch"),
        ("Fry 2 minutes per pancake.", 2, 2, "minute", "piece"),
        ("Roast 20 minutes per pound.", 20, 20, "minute", "pound"),
        ("Roast 40 minutes per kg.", 40, 40, "minute", "kilogram"),
        ("Roast 20 minutes per 500g.", 20, 20, "minute", "other"),
    ],
)
def test_values_as_written(text, low, high, unit, per):
    [m] = found(text)
    assert (m.value_min, m.value_max, m.unit, m.per) == (low, high, unit, per)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("Bake about 10 minutes.", [{"approximate"}]),
        ("Bake 10 minutes or so.", [{"approximate"}]),
        ("Fry a few minutes.", [{"vague"}]),
        ("Chill 8 hours or overnight.", [set(), {"overnight", "alternative"}]),
        ("Grill 8 minutes for rare, 10 for medium.", [set(), {"alternative"}]),
        ("Bake 10 minutes or until set, then bake 5 minutes.", [set(), set()]),
        ("Bake at 375 degrees.", [{"scale_inferred"}]),
        ("Bake at 350°F (120°C).", [{"scale_mismatch"}]),
        ("Bake at 200°C (180°C fan, 400°F, gas 6).", [set()]),
    ],
)
def test_flags(text, flags):
    assert [set(m.flags) for m in found(text)] == flags


@pytest.mark.parametrize(
    ("context", "celsius"),
    [("Whisk 2 cups of flour with 4 ounces of sugar.", 93.3), ("Whisk 250 g of flour with 100 ml of milk.", 200)],
)
def test_the_recipe_decides_an_ambiguous_scale(context, celsius):
    assert found(context, "Heat the oven to 200 degrees.")[0].celsius_min == celsius


def test_sentences_survive_abbreviations():
    step = "Mix well. Bake approx. 20 min. at 180°C. Cool 1.5 hours."
    sentences = [step[slice(*p.sentence)] for p in select([step]).proposals]
    assert sentences == ["Bake approx. 20 min. at 180°C."] * 2 + ["Cool 1.5 hours."]


def test_a_look_alike_is_proposed_for_a_model_to_judge():
    [proposal] = select(["Beat on high until stiff."]).proposals
    assert not proposal.keep
    assert proposal.confidence != "sure"


def test_a_unit_with_no_reading_is_a_stray():
    step = "Bake for 20 glorious minutes."
    selection = select([step])
    assert [step[c.char_start : c.char_end] for c in selection.strays] == ["minutes"]
    assert selection.proposals == ()


@pytest.mark.parametrize(
    ("step", "quote", "role", "expected"),
    [
        ("Bake for 20 glorious minutes.", "20 glorious minutes", "cook", ("20 glorious minutes", 1200, None)),
        ("Bake for about 5 minutes.", "for about 5 minutes", "cook", ("5 minutes", 300, None)),
        ("Crank it to 450 blazing degrees.", "450 blazing degrees", "oven", ("450 blazing degrees", None, 232.2)),
        ("Crank it all the way: 450!", "450", "oven", ("450", None, 232.2)),
        ("Bake for 20 minutes.", "20 minutes", "oven", None),
        ("Bake at 200°C.", "200°C", "cook", None),
        ("Bake for 15 minutes.", "5 minutes", "cook", ("15 minutes", 900, None)),
        ("Bake for 1.5 hours.", "5 hours", "cook", ("1.5 hours", 5400, None)),
        ("Bake for 1 hour 20 minutes.", "20 minutes", "cook", ("1 hour 20 minutes", 4800, None)),
        ("Bake for 20 minutes, covered.", "20", "cook", ("20 minutes", 1200, None)),
        ("Mix well. Braise for 1Â½ hours.", "hours.", "cook", ("1Â½ hours", 5400, None)),
        ("Bake for 1/0 hours.", "0 hours", "cook", None),
        ("Bake for 10?15 minutes.", "15 minutes", "cook", None),
        ("Bake for 10?15 glorious minutes.", "15 glorious minutes", "cook", None),
        ("Coaceți prăjitura la cuptor timp de 20 de minute.", "20 de minute", "cook", ("20 de minute", 1200, None)),
        ("Coaceți prăjitura la cuptor timp de 1 oră și 20 min.", "20 min", "cook", None),
        ("Ψήνουμε στον φούρνο στους 180 βαθμούς.", "180 βαθμούς", "oven", ("180", None, 180)),
        ("Bake until golden.", "until golden", "cook", None),
        ("Add 200 g of flour.", "200 g", "oven", None),
        ("Bake for 20 minutes.", "20 minutes", "none", None),
    ],
)
def test_quotes(step, quote, role, expected):
    start = step.index(quote)
    m = read_quote([step], 0, start, start + len(quote), role, select([step]))
    assert (m and (m.text, m.seconds_min, m.celsius_min)) == expected
    if m:
        assert (m.role, m.found_by, step[m.char_start : m.char_end]) == (role, "model", m.text)

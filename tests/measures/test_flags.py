"""The flags that words alone tell."""

import pytest

from pipeline.measures import select

FLAGS = {
    "Meanwhile, fry the onion for 5 minutes.": ["meanwhile"],
    "Bake for 30 minutes; in the meantime, soak the raisins for 10 minutes.": ["", "meanwhile"],
    "While the bread bakes for 40 minutes, fry the onion for 5 minutes.": ["", "meanwhile"],
    "While stirring, cook the sauce for 5 minutes.": [""],
    "While the rice is still hot, let it stand for 5 minutes.": [""],
    "Cook for 5 minutes while you chop the herbs.": [""],
    "Fry for 3 minutes per side (about 6 minutes in all).": ["", "restated"],
    "Fry for 2 minutes, then roast, turning once, for 20 minutes total.": ["", ""],
    "Grill, turning every 2 minutes, for 10 minutes total.": ["", ""],
    "Preheat the oven to 250°C for 40 minutes.": ["preheat"],
    "Preheat the oven and bake for 40 minutes.": [""],
    "Bake in the preheated oven for 40 minutes.": [""],
    "Den Ofen 20 Minuten vorheizen.": ["preheat"],
    "Inzwischen die Nudeln 8 Minuten garen.": ["meanwhile"],
    "Faites cuire 4 minutes par face, soit 8 minutes en tout.": ["", "restated"],
    "Тем временем обжарьте лук 5 минут.": ["meanwhile"],
    "烤箱预热10分钟。": ["preheat"],
    "放入预热好的烤箱20分钟。": [""],
    "その間に卵を7分ゆでる。": ["meanwhile"],
}


@pytest.mark.parametrize(("step", "expected"), FLAGS.items())
def test_flags(step, expected):
    times = [p.measure for p in select([step]).proposals if p.measure.kind == "duration"]
    assert [" ".join(flag for flag in m.flags if flag != "approximate") for m in times] == expected


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        (("Oven", "Air fryer"), [(), ("alternative",)]),
        (("Oven", "Oven"), [(), ()]),
        (("For the sauce", "For the fish"), [(), ()]),
    ],
)
def test_a_second_method(headings, expected):
    steps = [f"{heading}: cook it for 20 minutes." for heading in headings]
    assert [p.measure.flags for p in select(steps).proposals] == expected

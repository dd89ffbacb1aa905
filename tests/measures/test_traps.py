"""Kinds of mistake that tools for this job are known to make."""

import pytest

from pipeline.measures import select

# Seconds or degrees Celsius, low and high, then the role.
TRAPS = {
    "seconds are not minutes": ("Beat the cream for 40 seconds.", [(40, 40, "prep")]),
    "a range keeps both ends": ("Roast the roots for 35 to 50 minutes.", [(2100, 3000, "cook")]),
    "a range shares its scale": ("Heat the cream to 110 to 120F.", [(43.3, 48.9, "liquid")]),
    "a dash in a range is no minus": ("Let the buns prove 40-55 minutes.", [(2400, 3300, "wait")]),
    "each time has its own verb": (
        "Blend the batter 2 minutes, chill it 1 hour, then fry each crepe 90 seconds.",
        [(120, 120, "prep"), (3600, 3600, "wait"), (90, 90, "cook")],
    ),
    "hours and minutes are one time": ("Stew the shin for 3 hours and 10 minutes.", [(11400, 11400, "cook")]),
    "a decimal comma": ("Die Masse 1,5 Std. kalt stellen.", [(5400, 5400, "wait")]),
    "a full stop inside a time": ("Den Braten 2 Std. 15 Min. schmoren.", [(8100, 8100, "cook")]),
    "a range across units": ("Den Sesam 30 Sekunden bis 1 Minute anrösten.", [(30, 60, "cook")]),
    "a decimal point": ("Soak the barley for 1.5 hours.", [(5400, 5400, "wait")]),
    "a mixed number": ("Smoke the ribs for 4 1/2 hours.", [(16200, 16200, "cook")]),
    "a fraction sign": ("Cool the terrine for 2¾ hours.", [(9900, 9900, "wait")]),
    "an upper bound": ("Pulse the nuts for less than 10 seconds.", [(None, 10, "prep")]),
    "under is a bound": ("Sear the scallops for under 3 minutes.", [(None, 180, "cook")]),
    "a cup is not Celsius": ("Whisk 2 c flour into 1/2 c water and bake at 190°c.", [(190, 190, "oven")]),
    "a bare sign in a Fahrenheit recipe": ("Grill the burgers until the centre reads 160°.", [(71.1, 71.1, "food")]),
    "oil is not the oven": (
        "Put the oven on at 150°C. Bring the oil to 190°C.",
        [(150, 150, "oven"), (190, 190, "liquid")],
    ),
    "no number is made up": ("Fry the sage for a few seconds.", [(None, None, "cook")]),
    "an ordinal sign for a degree sign": ("Calienta el agua a 38ºC.", [(38, 38, "liquid")]),
    "second is an ordinal": ("Roll out a second sheet and give it a second fold.", []),
    "a compound word": ("Den Reis eine Viertelstunde ruhen lassen.", [(900, 900, "wait")]),
    "a clock time": ("Commencez le levain vers 8 heures du soir.", []),
    "a minus sign": ("Harden the gelato in a freezer at -10 F.", [(-23.3, -23.3, "ambient")]),
}


@pytest.mark.parametrize(("step", "expected"), TRAPS.values(), ids=TRAPS)
def test_trap(step, expected):
    measures = [p.measure for p in select([step]).proposals if p.keep]
    assert [
        (m.seconds_min, m.seconds_max, m.role) if m.kind == "duration" else (m.celsius_min, m.celsius_max, m.role)
        for m in measures
    ] == expected

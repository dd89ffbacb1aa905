"""A record's own times."""

import pytest

from pipeline.measures.kitchen.declared import read_declared


@pytest.mark.parametrize(
    ("text", "language", "minutes"),
    [
        ("PT1H5M", "en", 65),
        ("P0Y0M0DT0H40M0.000S", "en", 40),
        ("pt1.5h", None, 90),
        ("P1D", "en", 1440),
        ("PT0S", "en", 0),
        ("1:30", "en", 90),
        ("00:20:30", "en", 20.5),
        (" 45 ", None, 45),
        ("1,5", "de", 1.5),
        ("20-25", "en", 25),
        ("1 hr 5 mins", "en", 65),
        ("1h30m", "en", 90),
        ("0 hours 20 mins", "en", 20),
        ("1 day 2 hours 30 mins", "en", 1590),
        ("about half an hour", "en", 30),
        ("10 mins plus chilling", "en", 10),
        ("1 Std. 10 Min.", "de", 70),
        ("1 h 15", "fr", 75),
        ("1時間30分", "ja", 90),
        ("30분", "ko", 30),
        ("1 час 20 минут", "ru-RU", 80),
        ("1 godz. 20 min", "pl", 80),
        ("2 days", "de", 2880),
    ],
)
def test_times(text, language, minutes):
    assert read_declared(text, language) == minutes * 60


@pytest.mark.parametrize(
    "text",
    ["", "PT", "P30M", "-5", "quick", "overnight", "20 mins + 1 hr", "1 xyz 20 min", "20 mins per pound", "9" * 400],
    ids=lambda text: text[:20],
)
def test_what_is_in_doubt_is_null(text):
    assert read_declared(text, "en") is None

import pytest

from pipeline.errors import UsageError
from pipeline.sources import check_encoding
from tests.support.readers import assert_outcomes, notes, outcomes, read

SHORT = [
    ("windows-1252", "Bake at 350°F for 1½ hours."),
    ("windows-1252", "Add ½ teaspoon."),
    ("windows-1252", "Bake for 20–25 minutes."),
    ("windows-1252", "Bake at 400\xa0°F (204\xa0°C)."),
    ("windows-1252", "Laissez « reposer » la pâte 20 minutes."),
    ("mac-roman", "Bake at 350°F."),
    ("mac-roman", "Sauté for 20–25 minutes."),
    ("mac-roman", "Hornear a 180ºC y añadir el azúcar."),
    ("cp850", "Bake at 350°F."),
    ("cp850", "Simmer for 1½ hours."),
    ("cp850", "Die Äpfel schälen und bei 200 °C garen."),
    ("windows-1250", "Piecz w 180°C przez 40 minut, aż się zrumieni."),
    ("windows-1251", "Варить пять минут."),
    ("shift-jis", "180℃のオーブンで20分焼く。"),
    ("shift-jis", "鍋に肉を入れて炒める"),
]


@pytest.mark.parametrize(("encoding", "step"), SHORT)
@pytest.mark.parametrize("rows_above", [0, 70])
def test_a_legacy_encoding_is_recognised_and_named(encoding, step, rows_above):
    data = ("title,steps\n" + f"Tea,{'Steep. ' * 150}\n" * rows_above + f'Tart,"{step}"\n').encode(encoding)
    assert read(data, "a.csv")[-1].steps == (step,)
    assert notes(data, "a.csv") == [("a.csv", "encoding", encoding)]


def test_utf_8_is_not_named():
    assert notes("steps\nAt 180°C.".encode("utf-8-sig"), "a.csv") == []


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8"), ("utf-8",) * 9 + ("cp1252",)])
def test_files_joined_from_two_encodings(encodings):
    data = b"steps\n" + b"".join("Sauté at 180°C.\n".encode(encoding) for encoding in encodings)
    assert set(outcomes(read(data, "a.csv"))) == {("Sauté at 180°C.",)}


def test_a_given_encoding_replaces_the_guess():
    text = "steps\nAdd œufs."
    for saved in ("iso-8859-15", "utf-8", "utf-16"):
        assert outcomes(read(text.encode(saved), "a.csv", encoding="iso-8859-15")) == [("Add œufs.",)]
    assert_outcomes(read(text.encode("cp1252"), "a.csv", encoding="utf-8"), ["not valid utf-8"])


@pytest.mark.parametrize("name", ["klingon", "zip", ""])
def test_an_unknown_encoding(name):
    with pytest.raises(UsageError, match="not an encoding"):
        check_encoding(name)

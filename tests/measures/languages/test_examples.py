"""Each language's table of examples. A line of examples/CODE.txt is `text = values`, as tests/measures/notation.py."""

import unicodedata
from pathlib import Path

import pytest

from pipeline.measures import LANGUAGES, select
from tests.measures.notation import values

TABLES = {
    path.stem: [tuple(part.strip() for part in line.rsplit("=", 1)) for line in path.read_text("utf-8").splitlines()]
    for path in sorted(Path(__file__).with_name("examples").glob("*.txt"))
}
EXAMPLES = [(code, text, expected) for code, table in TABLES.items() for text, expected in table]
STEPS = [(code, text) for code, text, _ in EXAMPLES if text[-1] in ".。।"]
UNLISTED = {
    "ro": "Coaceți prăjitura timp de 20 de minute, apoi lăsați-o la răcit.",
    "sk": "Cesto vylejeme na plech a pečieme v rúre 20 minút, potom necháme vychladnúť.",
    "ca": "Poseu la massa al forn i deixeu-la coure durant vint minuts, fins que sigui daurada.",
    "hr": "Pecite kolač u zagrijanoj pećnici 20 minuta.",
    "bg": "Печете сладкиша във фурната около 20 минути, докато стане златист.",
    "el": "Ψήνουμε για 20 λεπτά.",
    "th": "อบ 20 นาที",
    "fa": "کیک را به مدت ۲۰ دقیقه در فر بپزید",
    "mr": "केक २० मिनिटे ओव्हनमध्ये भाजून घ्या आणि थंड होऊ द्या",
}


def test_every_language_has_a_table():
    assert set(TABLES) == set(LANGUAGES)


@pytest.mark.parametrize(("code", "text", "expected"), EXAMPLES)
def test_example(code, text, expected):
    assert values(text, code) == expected
    assert values(unicodedata.normalize("NFD", text), code) == expected


@pytest.mark.parametrize(("code", "text", "expected"), EXAMPLES)
def test_example_with_no_language_field(code, text, expected):
    assert values(text) == expected


@pytest.mark.parametrize(("code", "step"), STEPS)
def test_one_short_step_tells_its_language(code, step):
    assert select([step]).language == code


@pytest.mark.parametrize("step", UNLISTED.values(), ids=UNLISTED)
def test_a_language_with_no_list_is_not_taken_for_its_neighbour(step):
    assert select([step]).language is None


@pytest.mark.parametrize("step", ["Mix.", "350°F", "20 min", "Garnish with mint."])
def test_a_few_english_words_are_english(step):
    assert select([step]).language == "en"


def test_without_role_rules_a_role_is_a_guess():
    steps = ["Разогрейте духовку до 180 градусов.", "Взбивайте 2 минуты, остудите 10 минут и выпекайте полчаса."]
    found = [(p.measure.role, p.confidence) for p in select(steps).proposals]
    assert found == [("oven", "guess"), ("prep", "guess"), ("wait", "guess"), ("cook", "guess")]


def test_control_characters_do_not_stop_the_detector():
    assert select(["Den Teig\x00 10 Minuten\ud800 ruhen lassen."]).language == "de"


@pytest.mark.parametrize(
    "step",
    [
        "Coaceți o oră și 20 de minute în cuptor.",
        "Pecite sat i 20 minuta u pećnici.",
        "Печете час и 20 минути във фурната.",
        "Ψήνουμε για μία ώρα και 20 min.",
        "Kepkite 1 val. 20 min. orkaitėje.",
        "Cepiet 1 stundu un 20 minūtes.",
        "Coaceți 2 minute și jumătate în cuptor.",
        "อบ 1 ชั่วโมง 20 min",
    ],
)
def test_minutes_are_not_read_without_their_foreign_hours_or_halves(step):
    assert values(step) == "unread"


def test_a_time_for_each_side_is_no_point_in_time():
    assert [p.measure.role for p in select(["Smaż po 3 minuty z każdej strony."]).proposals] == ["cook"]

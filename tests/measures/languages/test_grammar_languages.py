"""Every word list, and telling the languages apart."""

import tomllib
import unicodedata

import pytest

from pipeline.measures import LANGUAGES, select
from pipeline.measures.languages.phrases import expand
from pipeline.measures.languages.wordlists import FOLDER, STEM, load

# Each step, then its measures: a level, degrees Celsius, or (low, high) in minutes, with the role.
STEPS = {
    "en": [
        ("Bring to a boil and cook over low heat for 5-7 mins.", ["boil liquid", "low stovetop", "5..7 cook"]),
    ],
    "de": [
        ("Den Ofen auf 220 °C Ober-/Unterhitze (Umluft 200 °C, Gas Stufe 4) vorheizen.", ["220 oven"]),
        ("Bei mittlerer Hitze ca. 2,5 Min. pro Seite braten.", ["medium stovetop", "2.5..2.5 cook"]),
        ("Den Teig mind. anderthalb Stunden oder über Nacht kalt stellen.", ["90.. wait", ".. wait"]),
        (
            "Fünfundzwanzig Minuten köcheln lassen und alle 5 Minuten umrühren.",
            ["25..25 cook", "simmer liquid", "5..5 timing"],
        ),
        ("Das Wasser zum Kochen bringen und die Nudeln in Salzwasser kochen.", ["boil liquid"]),
        ("Alles 3 Min./100°C/Stufe 1 dünsten.", ["3..3 cook", "100 appliance"]),
    ],
    "fr": [
        ("Préchauffez le four th. 6 et enfournez pour 1h à 1h30.", ["180 oven", "60..90 cook"]),
        ("Laissez mijoter une dizaine de minutes à feu doux.", ["simmer liquid", "10..10 cook", "low stovetop"]),
        ("Laissez reposer trois quarts d'heure à température ambiante.", ["45..45 wait", "room ambient"]),
        ("Ajoutez le bouillon au bout de 10 mn, sans faire bouillir.", ["10..10 timing"]),
        ("Il se conserve jusqu'à 2 jours dans une boîte.", ["..2880 storage"]),
    ],
    "nl": [
        ("Bak de ui een kwartiertje op middelhoog vuur.", ["15..15 cook", "medium stovetop"]),
        ("Breng aan de kook en laat een minuut of tien sudderen.", ["boil liquid", "10..10 cook", "simmer liquid"]),
        ("Kook de pasta in 8 à 10 minuten beetgaar.", ["8..10 cook"]),
        ("Laat het deeg anderhalf uur rijzen en verwarm de oven voor op 200 graden.", ["90..90 wait", "200 oven"]),
    ],
    "es": [
        ("Hornea a 180ºC durante una hora y media.", ["180 oven", "90..90 cook"]),
        ("Sofríe el ajo a fuego medio-alto un par de minutos.", ["medium-high stovetop", ".. cook"]),
        ("Deja reposar la masa como mínimo media hora.", ["30.. wait"]),
        ("Añade un segundo huevo y bate entre 2 y 3 minutos.", ["2..3 prep"]),
    ],
    "pt": [
        (
            "Leve ao forno médio (180 °C) por cerca de quarenta e cinco minutos.",
            ["medium oven", "180 oven", "45..45 cook"],
        ),
        ("Quando ferver, cozinhe em lume brando por meia hora.", ["boil liquid", "low stovetop", "30..30 cook"]),
        ("Deixe na geladeira por no mínimo 4 horas e mexa de 2 em 2 horas.", ["240.. wait", "120..120 timing"]),
    ],
    "it": [
        ("Cuocete in forno a 180° per 40' circa.", ["180 oven", "40..40 cook"]),
        ("Fate sobbollire a fuoco dolce per 3/4 minuti.", ["simmer liquid", "low stovetop", "3..4 cook"]),
        ("Lasciate riposare mezz'ora, poi impastate per 2 minuti 10 .", ["30..30 wait", "2..2 prep"]),
    ],
    "sv": [
        ("Sätt ugnen på 225° och låt degen jäsa en halvtimme.", ["225 oven", "30..30 wait"]),
        (
            "Koka upp och låt sjuda på svag värme i en kvart.",
            ["boil liquid", "simmer liquid", "low stovetop", "15..15 cook"],
        ),
        ("Rör om var tionde minut tills såsen är klar.", ["10..10 timing"]),
    ],
    "da": [
        ("Steg kødet ved middel varme i halvanden time.", ["medium stovetop", "90..90 cook"]),
        ("Bring vandet i kog, og lad dejen hæve i mindst to timer.", ["boil liquid", "120.. wait"]),
    ],
    "no": [
        ("Stek kjøttet på middels varme i tre kvarter.", ["medium stovetop", "45..45 cook"]),
        ("Kok opp melken, og la deigen heve i ca. 1 ½ time.", ["boil liquid", "90..90 wait"]),
    ],
}
CASES = [(code, *case) for code, cases in STEPS.items() for case in cases]


def describe(m):
    if m.kind == "temperature":
        return f"{m.level or format(m.celsius_min, 'g')} {m.role}"
    low, high = ("" if seconds is None else f"{seconds / 60:g}" for seconds in (m.seconds_min, m.seconds_max))
    return f"{low}..{high} {m.role}"


def read(*steps, language=None):
    selection = select(steps, language=language)
    return selection.language, [describe(p.measure) for p in selection.proposals if p.keep]


def test_every_language_is_tested():
    assert set(STEPS) == {code for code in LANGUAGES if load(code).has_role_rules}


@pytest.mark.parametrize(("code", "step", "measures"), CASES)
def test_measures(code, step, measures):
    assert read(step) == (code, measures)
    assert read(unicodedata.normalize("NFD", step)) == (code, measures)


@pytest.mark.parametrize("declared", [*LANGUAGES, "ro", "nonsense"])
def test_a_wrong_language_field_changes_nothing(declared):
    for code, cases in STEPS.items():
        steps = [step for step, _ in cases]
        assert read(*steps, language=declared) == read(*steps, language=code)


@pytest.mark.parametrize(("declared", "code"), [("da-DK", "da"), ("nb_NO", "no")])
def test_the_language_field_breaks_a_tie(declared, code):
    assert select(["10 minutter."], language=declared).language == code


def test_another_language_inside_english():
    steps = ["Sift the flour and the sugar into a large bowl, then add the eggs and stir until it is smooth."] * 2
    assert read(*steps, "Den Teig mit einem Tuch abdecken und eine halbe Stunde ruhen lassen.")[1] == ["30..30 wait"]


def test_english_inside_another_language():
    steps = [step for step, _ in STEPS["de"]]
    language, measures = read(*steps, "Let the dough rest in a warm place for half an hour.")
    assert (language, measures[-1]) == ("de", "30..30 wait")


@pytest.mark.parametrize(
    "step",
    [
        "Puneți aluatul în tavă, coaceți la 180°C timp de 40 min, apoi lăsați la răcit 2 h.",
        "Βάζουμε τη ζύμη στη φόρμα, ψήνουμε στους 180 °C για 40 min και κρυώνουμε 2 h.",
        "ใส่แป้งลงในพิมพ์ อบที่ 180℃ นาน 40min แล้วพักให้เย็น 2h",
    ],
)
def test_an_uncovered_language_keeps_its_figures(step):
    language, measures = read(step)
    assert (language, [m.split()[0] for m in measures]) == (None, ["180", "40..40", "120..120"])


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.toml")), ids=lambda path: path.stem)
def test_word_lists_are_well_formed(path):
    known = tomllib.loads((FOLDER / "en.toml").read_text(encoding="utf-8"))
    own = tomllib.loads(path.read_text(encoding="utf-8"))
    for section, lists in own.items():
        for key, entries in lists.items() if isinstance(lists, dict) and section != "respelling" else ():
            assert section in ("numbers", "ordinals", "units") or key in known[section], f"{section}.{key}"
            for entry in expand(entries):
                assert not set(entry) & set("()|"), entry
                if "*" in entry and own.get("role_rules"):
                    assert section == "cues" and len(entry) > STEM and " " not in entry, entry
                elif "*" in entry:
                    assert all(word.find("*") in (-1, len(word) - 1) for word in entry.split()), entry

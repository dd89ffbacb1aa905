"""No change to how a figure is written gives a different number: it is read as the same, or left unread."""

import html

from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from pipeline.measures import LANGUAGES, select
from pipeline.measures.languages.wordlists import load

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=600)
# A step, and the words for minutes and hours.
FRAMES = {
    "en": ("Let the dough rest for {}.", "minutes", "hours"),
    "de": ("Den Teig {} ruhen lassen.", "Minuten", "Stunden"),
    "fr": ("Laissez reposer la pâte pendant {}.", "minutes", "heures"),
    "nl": ("Laat het deeg {} rusten.", "minuten", "uur"),
    "es": ("Deja reposar la masa durante {}.", "minutos", "horas"),
    "pt": ("Deixe a massa descansar por {}.", "minutos", "horas"),
    "it": ("Lasciate riposare l'impasto per {}.", "minuti", "ore"),
    "sv": ("Låt degen vila i {}.", "minuter", "timmar"),
    "da": ("Lad dejen hvile i {}.", "minutter", "timer"),
    "no": ("La deigen hvile i {}.", "minutter", "timer"),
    "ru": ("Оставьте тесто на {}.", "минут", "часов"),
    "uk": ("Залиште тісто на {}.", "хвилин", "годин"),
    "pl": ("Odstaw ciasto na {}.", "minut", "godzin"),
    "cs": ("Těsto nechte odpočinout {}.", "minut", "hodin"),
    "hu": ("A tésztát pihentessük {}.", "percig", "órát"),
    "fi": ("Anna taikinan levätä {}.", "minuuttia", "tuntia"),
    "tr": ("Hamuru {} dinlendirin.", "dakika", "saat"),
    "id": ("Diamkan adonan selama {}.", "menit", "jam"),
    "vi": ("Để bột nghỉ trong {}.", "phút", "giờ"),
    "ar": ("اتركي العجينة لمدة {}.", "دقائق", "ساعات"),
    "hi": ("आटे को {} के लिए रख दें।", "मिनट", "घंटे"),
    "zh": ("把面团静置{}。", "分钟", "小时"),
    "ja": ("生地を{}休ませる。", "分間", "時間"),
    "ko": ("반죽을 {} 숙성한다.", "분", "시간"),
}
SPELLERS = {code: RbnfEngine.for_language(code) for code in FRAMES}
FRACTIONS = {(1, 2): "½", (1, 4): "¼", (3, 4): "¾", (1, 3): "⅓", (2, 3): "⅔", (1, 6): "⅙", (5, 6): "⅚"}


def in_script(zero):
    return lambda text, _: text.translate({ord("0") + n: ord(zero) + n for n in range(10)})


def misread(encoding):
    return lambda text, _: "".join(bytes([byte]).decode(encoding, "replace") for byte in text.encode())


def in_signs(change):
    """Damage that spares the letters, whose loss would leave no unit to read."""
    return lambda text, random: "".join(change(char, random) if char in "½¼¾⅓⅔⅙⅚–°" else char for char in text)


def inserted(char):
    def insert(text, random):
        at = random.randrange(len(text))
        return text[:at] + char + text[at:]

    return insert


HARMLESS = [
    lambda text, _: text,
    lambda text, _: text.replace(" ", "\u00a0"),
    lambda text, _: text.replace(" ", "  "),
    lambda text, _: text.replace(" ", "&nbsp;"),
    *map(in_script, "０٠۰०"),
    *map(inserted, "\u200b\u00ad\u2060\u200f"),
    in_signs(misread("cp1252")),
    in_signs(lambda char, _: html.unescape(char).encode("ascii", "xmlcharrefreplace").decode()),
    in_signs(lambda char, _: f"u{ord(char):04x}"),
]
HARMFUL = [
    lambda text, _: text.replace(" ", "\r\n"),
    lambda text, _: text.replace(" ", "\n", 1),
    in_signs(misread("mac_roman")),
    in_signs(misread("cp1251")),
    in_signs(misread("cp437")),
    in_signs(lambda *_: "?"),
    in_signs(lambda *_: "\ufffd"),
]


@st.composite
def times(draw):
    """A language, a time as it may be written there, and its low and high seconds."""
    code, random = draw(st.sampled_from(LANGUAGES)), draw(st.randoms(use_true_random=True))
    _, minutes, hours = FRAMES[code]
    n, small, part = random.randint(2, 59), random.randint(1, 9), random.choice(list(FRACTIONS))
    large, huge, mixed = random.randint(60, 400), random.randint(1000, 2999), (small + part[0] / part[1]) * 3600
    group = random.choice([" ", "\u202f", "'", "," if load(code).decimal_mark == "." else "."])
    spelt = random.choice([n, large // 5 * 5])
    forms = [
        (f"{n} {minutes}", n * 60, n * 60),
        (f"{n}–{n + 5} {minutes}", n * 60, n * 60 + 300),
        (f"{small} {hours} {n} {minutes}", small * 3600 + n * 60, small * 3600 + n * 60),
        (f"{small}{random.choice('.,')}5 {hours}", small * 3600 + 1800, small * 3600 + 1800),
        (f"{small} {part[0]}/{part[1]} {hours}", mixed, mixed),
        (f"{small}{FRACTIONS[part]} {hours}", mixed, mixed),
        (f"{huge // 1000}{group}{huge % 1000 // 10 * 10:03} {minutes}", huge // 10 * 600, huge // 10 * 600),
        (f"0{small % 7}:{n:02}:00", small % 7 * 3600 + n * 60, small % 7 * 3600 + n * 60),
        (f"{SPELLERS[code].format_number(spelt).text} {minutes}", spelt * 60, spelt * 60),
    ]
    return code, random, *random.choice(forms)


def read(code, text):
    selection = select([FRAMES[code][0].format(text)], language=code)
    measures = [p.measure for p in selection.proposals if p.keep]
    return [(round(m.seconds_min or 0), round(m.seconds_max or 0)) for m in measures], selection.unread


@SEEDED
@given(times(), st.sampled_from(HARMLESS))
def test_another_spelling_gives_the_same_time(case, respell):
    code, random, text, low, high = case
    assert read(code, respell(text, random)) == ([(round(low), round(high))], ())


@SEEDED
@given(times(), st.sampled_from(HARMFUL))
def test_a_damaged_time_is_the_same_or_unread(case, damage):
    code, random, text, low, high = case
    found, unread = read(code, damage(text, random))
    assert found == [(round(low), round(high))] or (unread and not found)


@SEEDED
@given(
    st.sampled_from(LANGUAGES),
    st.sampled_from(
        [("-18 °C", -18, -18), ("-22 – -18 °C", -22, -18), ("160–180 °C", 160, 180), ("36.5 °C", 36.5, 36.5)]
    ),
    st.sampled_from(HARMLESS + HARMFUL),
    st.randoms(use_true_random=True),
)
def test_a_respelt_heat_is_the_same_or_unread(code, case, respell, random):
    text, low, high = case
    selection = select([FRAMES[code][0].format(" " + respell(text, random))], language=code)
    found = [(p.measure.celsius_min, p.measure.celsius_max) for p in selection.proposals if p.keep]
    assert found == [(low, high)] or (selection.unread and not found)

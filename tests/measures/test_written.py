"""Every figure of a temperature, with fan or conventional."""

import pytest

from pipeline.measures import select

UNITS = {"celsius": "C", "fahrenheit": "F", "gas_mark": "G", "thermostat": "T"}
WRITTEN = {
    "Heat the oven to 220C/200C fan/gas 7.": "220C, 200C fan, 7G",
    "Heat the oven to 170C fan/190C.": "170C fan, 190C",
    "Heat the oven to 190C/fan 170C/375F.": "190C, 170C fan, 375F",
    "Heat the oven to 190C fan 170C gas 5.": "190C, 170C fan, 5G",
    "Heat the oven to 190°C (170 fan).": "190C, 170C fan",
    "Heat the oven to 190°C conventional or 170°C fan-forced.": "190C conventional, 170C fan",
    "Heat the oven to 190°C regular / 170°C convection.": "190C conventional, 170C fan",
    "Heat a fan oven to 160°C (320°F).": "160C fan, 320F fan",
    "Heat the oven to 160°C (fan).": "160C fan",
    "Heat the oven to 160°C, with a fan it takes less.": "160C",
    "Heat an electric skillet to 350°F.": "350F",
    "Heat the oven to 400 degrees (200).": "400F, 200C",
    "Heat the oven to 400°F (200°C) to 450°F (230°C).": "400..450F, 200..230C",
    "Cook the thighs to at least 165°F (74°C).": "165..F, 74..C",
    "Freeze it at 0°F (-18°C).": "0F, -18C",
    "Den Ofen auf 200 °C Ober-/Unterhitze (Umluft: 180 °C) vorheizen.": "200C conventional, 180C fan",
    "Den Ofen vorheizen: Ober-/Unterhitze 200 °C Umluft 180 °C.": "200C conventional, 180C fan",
    "Bei 170 Grad Heißluft backen.": "170C fan",
    "Heat the oven to 180°C (350°F) conventional.": "180C conventional, 350F conventional",
    "Préchauffez le four à 180°C chaleur tournante (th. 6).": "180C fan, 6T",
    "Verwarm de oven voor op 200 °C (hetelucht 180 °C).": "200C, 180C fan",
    "Precalienta el horno a 180 ºC con calor arriba y abajo.": "180C conventional",
    "Leve ao forno a 180 ºC sem ventilação.": "180C conventional",
    "Cuocete in forno statico a 180° (ventilato 160°).": "180C conventional, 160C fan",
    "Sätt ugnen på 200 grader varmluft.": "200C fan",
    "Tænd ovnen på 200 grader (varmluft).": "200C fan",
    "Sett ovnen på 200 grader over- og undervarme.": "200C conventional",
    "Разогрейте духовку до 200 °C (с конвекцией 180 °C).": "200C, 180C fan",
    "Розігрійте духовку до 170 градусів з конвекцією.": "170C fan",
    "Piecz w 180°C (góra-dół) lub 160°C z termoobiegiem.": "180C conventional, 160C fan",
    "Troubu předehřejte na 200 °C (horkovzdušnou na 180 °C).": "200C, 180C fan",
    "A sütőt melegítsük elő 200 fokra (légkeverésnél 180).": "200C, 180C fan",
    "Paista 225 °C:ssa (kiertoilma 200 °C).": "225C, 200C fan",
    "Fırını 180 dereceye (fanlı 160 derece) ısıtın.": "180C, 160C fan",
    "Panggang dengan suhu 180°C api atas bawah.": "180C conventional",
    "Làm nóng lò ở 180 độ C (có quạt 160 độ C).": "180C, 160C fan",
    "سخني الفرن على 200 درجة مئوية (400 فهرنهايت).": "200C, 400F",
    "ओवन को 200°C (फैन 180°C) पर गरम करें।": "200C, 180C fan",
    "烤箱上下火180度（风炉160度）。": "180C conventional, 160C fan",
    "オーブンを200℃（コンベクションは180℃）に予熱する。": "200C, 180C fan",
    "오븐을 200도(컨벡션 180도)로 예열한다.": "200C, 180C fan",
}


def describe(figure):
    low, high = ("" if end is None else f"{end:g}" for end in (figure.value_min, figure.value_max))
    return f"{low if low == high else f'{low}..{high}'}{UNITS[figure.unit]} {figure.mode or ''}".strip()


@pytest.mark.parametrize(("step", "expected"), WRITTEN.items())
def test_written(step, expected):
    [proposal] = select([step]).proposals
    assert ", ".join(map(describe, proposal.measure.written)) == expected


def test_levels_and_times_have_none():
    assert [p.measure.written for p in select(["Fry over high heat for 2 minutes."]).proposals] == [(), ()]

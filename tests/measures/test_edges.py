"""A figure is read whole or not at all."""

import pytest

from pipeline.measures import select
from tests.measures.notation import values

WHOLE = {
    "Let it rest for 1/2 an hour.": "30m",
    "Let it rest for 3/4 of an hour.": "45m",
    "Let it rest for two thirds of an hour.": "40m",
    "Let it rest for 2/3 hour.": "40m",
    "Let it rest for 1/6 hour.": "10m",
    "Let it rest for 5/6 minutes.": "5m..6m",
    "Let it rest for 1 1/6 hours.": "70m",
    "Let it rest for 1⅙ hours.": "70m",
    "Let it rest for 1¹⁄₂ hours.": "90m",
    "Let it rest for one and a quarter hours.": "75m",
    "Let it rest for one and a third hours.": "80m",
    "Let it rest for 3 and three quarters of an hour.": "225m",
    "Let it rest for 4 and a 1/2 hours.": "270m",
    "Let it rest for an hour and three quarters.": "105m",
    "Let it rest for two hours and ten.": "130m",
    "Let it rest for 1 hour 20 minutes 30 seconds.": "4830s",
    "Let it rest for two weeks and two days.": "16d",
    "Let it rest for 1,440 minutes.": "1d",
    "Let it rest for 1 000 minutes.": "1000m",
    "Let it rest for one hundred and twenty minutes.": "2h",
    "Let it rest for a hundred and one minutes.": "101m",
    "Let it rest for another two minutes.": "2m",
    "Let it rest for 10 minutes to 15.": "10m..15m",
    "Let it rest for 40 ± 5 minutes.": "40m",
    "Let it rest for 01:15:00.": "75m",
    "Let it rest for 02:30 min.": "150s",
    'Whisk it for 45" and fill an 8" tin.': "45s",
    "Let it rest for 2Â½ hours.": "150m",
    "Let it rest for 2Ã‚Â½ hours.": "150m",
    "Let it rest for 35‚Äì40 minutes.": "35m..40m",
    "Let it rest for one point five hours.": "90m",
    "Let it rest for a fifth of an hour.": "12m",
    "Let it rest for 30 minutes (+/- 5 minutes).": "30m",
    "Let it rest for 20 minutesthen slice it.": "20m",
    "Keep it between -20 and -18°C.": "-20C..-18C",
    "Congelez le sorbet à moins 18°C.": "-18C",
    "Le cœur doit être à au moins 60°C.": "60C..",
    "Оставьте на 20 минутЗатем нарежьте.": "20m",
    "Let it rest for 2&frac12; hours.": "150m",
    "Let it rest for 20u201325 minutes.": "20m..25m",
    "Let it rest for 2\u200b5 min\u00adutes.": "25m",
    "Let it rest for **25** minutes.": "25m",
    "Let it rest for 2 hours\n15 minutes.": "135m",
    "Let it rest for 2\n1/2 hours.": "150m",
    "Let it rest for 1 hour\n2. Slice the bread": "1h",
    "Let it rest for 15 minutesSlice the bread.": "15m",
    "Let the @dough{} rest for ~dough{15%minutes}.": "15m",
    "Let ③ rest ②15 minutes.": "15m",
    "Step 3: 15 minutes before serving, slice it.": "15m",
    "Step 3 15 minutes before serving, slice it.": "15m",
    "Give it two 10-minute rests.": "10m",
    "Shake the jar every fourth day.": "4d",
    "Shake the jar every 3rd day.": "3d",
    "Bake at 350 20 minutes.": "176.7C 20m",
    "Heat the oven to 1,000°F.": "537.8C",
    "Heat the oven to three hundred and fifty degrees.": "176.7C",
    "Heat the oven to 375.4. Grease the tin.": "190.6C",
    "Heat the oven to 190°CGrease the tin.": "190C",
    "Heat the oven to 190 ± 5 °C.": "190C",
    "Heat the oven to 350\nF.": "176.7C",
    "Keep it at -25 - -20 °C.": "-25C..-20C",
    "Keep it at minus 25 to minus 20 degrees C.": "-25C..-20C",
    "Keep it at - 18 degrees C.": "-18C",
    "Keep it in a freezer at -80°C.": "-80C",
    "Keep it in the fridge - 4°C is best.": "4C",
    "Melt it to 50°C, down to 28°C and up to 32°C.": "50C 28C 32C",
    "Heat the oil to 180 degrees and fry the chips.": "180C",
    "Poach the fish in oil at 140 degrees.": "60C",
    "Boil the syrup until it reaches 118 degrees.": "boil 118C",
    "Keep it in a freezer at 0 degrees.": "-17.8C",
    "Cover the slow cooker and cook high 3 hours.": "high 3h",
    "Fry over maximum heat.": "high",
    "Sear it over a hot fire.": "high",
    "Den Teig hundertzwanzig Minuten ruhen lassen.": "2h",
    "Den Teig 1.440 Minuten ruhen lassen.": "1d",
    "Den Teig eine Stunde und eine Viertelstunde ruhen lassen.": "75m",
    "Das Glas jeden dritten Tag schütteln.": "3d",
    "Den Ofen auf zweihundertzwanzig Grad vorheizen.": "220C",
    "Laissez reposer la pâte une heure trois quarts.": "105m",
    "Laissez reposer la pâte deux heures moins le quart.": "105m",
    "Laissez reposer la pâte quatre-vingt-quinze minutes.": "95m",
    "Etape 4: 20min de repos dans le saladier.": "20m",
    "Laat het deeg 2-3 kwartier rusten.": "30m..45m",
    "Verwarm de oven voor op honderdtachtig graden.": "180C",
    "Deja reposar la masa una hora y tres cuartos.": "105m",
    "Deja reposar la masa ciento veinte minutos.": "2h",
    "Deixe a massa descansar por cento e vinte minutos.": "2h",
    "Lasciate riposare per centoventi minuti.": "2h",
    "Låt degen vila i två och en halv timme.": "150m",
    "Lad dejen hvile i en uge og to dage.": "9d",
    "Sett ovnen på to hundre og tjuefem grader.": "225C",
}
UNREAD = {
    "Let it rest for 1/0 hours.": "1/0 hours",
    "Let it rest for 7/2 hours.": "7/2 hours",
    "Let it rest for 10 15 minutes.": "10 15 minutes",
    "Let it rest for 10?15 minutes.": "10?15 minutes",
    "Let it rest for 35Ô¿Ω40 minutes.": "35Ô¿Ω40 minutes",
    "Let it rest for 10 ot 15 minutes.": "10 ot 15 minutes",
    "Let it rest for 1\ufffd hours.": "1\ufffd hours",
    "Let it rest for 35 to 4 minutes.": "35 to 4 minutes",
    "Let it rest for 2,3 minutes.": "2,3 minutes",
    "Let it rest for 1.45 hours.": "1.45 hours",
    "Let it rest for 1, 5 hours.": "1, 5 hours",
    "Let it rest for 1.440 minutes.": "1.440 minutes",
    "Let it rest for 1.2.3 minutes.": "1.2.3 minutes",
    "Let it rest for 1O minutes.": "1O minutes",
    "Let it rest for l5 minutes.": "l5 minutes",
    "Let it rest for a few dozen minutes.": "a few dozen minutes",
    "Let it rest for 1 t 30 min.": "1 t 30 min",
    "Let it rest for 1:30.": "1:30",
    "Let it rest for 1 hour 17.": "1 hour 17",
    "Let it rest for 1 huor 20 minutes.": "1 huor 20 minutes",
    "Let it rest for 1 hour 20 minuutes.": "1 hour 20 minuutes",
    "Let it rest for 1 hour and 2/0 minutes.": "1 hour and 2/0 minutes",
    "Let it rest for 1/0 hours and 20 minutes.": "1/0 hours and 20 minutes",
    "Heat the oven to three fifty degrees.": "three fifty degrees",
    "Heat the oven to 1800°C.": "1800°C",
    "Keep it at -18-20°C.": "-18-20°C",
    "- 20 degrees": "20 degrees",
    "Chauffez le lait à 37°5 dans une casserole.": "37°5",
    "Coaceți prăjitura la cuptor timp de 1 oră și 20 min.": "1 oră și 20 min",
    "Pecite kolač u zagrijanoj pećnici 10 ili 15 min.": "10 ili 15 min",
}
NO_MEASURE = [
    "See https://example.org/a/350f/20m.html for more.",
    "The picture is at example.org/cake-45s-180c.jpg now.",
    "This is suitable for babies over 8 months.",
    "Ab 10 Monaten für das Baby geeignet.",
    "A partir de 9 mois, pour les enfants.",
    "The bath must be steady to ±1°C.",
    "Take it out of the fridge at 17:30:00.",
    "Om 18.30 uur serveren.",
    "Ne laissez surtout pas la crème ou le lait bouillir.",
    "Tire a massa da geladeira às 7 horas.",
    "Never let the milk or the eggs in the pan come to a boil.",
    'Roll the pastry to 12" and cut it.',
]


@pytest.mark.parametrize(("step", "expected"), WHOLE.items())
def test_a_figure_is_read_whole(step, expected):
    assert values(step) == expected


@pytest.mark.parametrize(("step", "figure"), UNREAD.items())
def test_or_not_at_all(step, figure):
    selection = select([step])
    assert selection.proposals == ()
    assert [step[u.char_start : u.char_end] for u in selection.unread] == [figure]


@pytest.mark.parametrize("step", NO_MEASURE)
def test_nothing_is_invented(step):
    assert values(step) == ""


def test_mended_text_keeps_its_offsets():
    step = "SautÃ© it (www.example.org/x) 5â€“7 minutesThen bake at 200Â°C for 1\u200b0&nbsp;minutes."
    measures = [p.measure for p in select([step]).proposals]
    assert [m.text for m in measures] == ["5â€“7 minutes", "200Â°C", "1\u200b0&nbsp;minutes"]
    assert [step[m.char_start : m.char_end] for m in measures] == [m.text for m in measures]

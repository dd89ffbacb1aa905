"""Less common ways to word a level or a time, and their look-alikes."""

import pytest

from pipeline.measures import select


def values(text, language):
    measures = [p.measure for p in select([text], None, language).proposals if p.keep]
    return [m.level or ("overnight" if "overnight" in m.flags else (m.value_min, m.value_max)) for m in measures]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Chill at least 3 hours and up to 12.", [(3, 12)]),
        ("en", "Chill at least 3 hours or up to 12 before slicing.", [(3, 12)]),
        ("en", "Fry 3 minutes, up to 6 at a time.", [(3, 3)]),
        ("de", "Den Teig mindestens 2 Stunden und bis zu 8 ruhen lassen.", [(2, 8)]),
        ("en", "Soak the peas for one night.", ["overnight"]),
        ("de", "Den Teig eine ganze Nacht ruhen lassen.", ["overnight"]),
        ("en", "Lay the fish in a medium-hot pan.", ["medium-high"]),
        ("en", "Lay the fish in a medium pan.", []),
        ("de", "Den Fisch in der mittelheißen Pfanne braten.", ["medium-high"]),
        ("nl", "Bak de vis in een middelhete pan.", ["medium-high"]),
        ("sv", "Stek fisken i en medelvarm panna.", ["medium"]),
        ("da", "Steg fisken på en middelvarm pande.", ["medium"]),
        ("no", "Stek fisken i en middels varm panne.", ["medium"]),
        ("fr", "Posez le poisson dans une poêle moyennement chaude.", ["medium-high"]),
        ("en", "Slide it into the already hot oven.", []),
        ("it", "Cuocete la torta in forno già caldo.", []),
        ("en", "Par-boil the potatoes.", []),
        ("es", "Hiérvalos con el fuego a tope.", ["boil", "high"]),
        ("es", "Cuece la carne hora y cuarto.", [(1.25, 1.25)]),
        ("es", "Usa la mantequilla a Tª ambiente.", ["room"]),
        ("fr", "Laissez bouillotter à feu pas trop élevé.", ["simmer", "medium"]),
        ("sv", "Koka hastigt upp.", ["boil"]),
        ("da", "Lad det småboble ved ikke for høj varme.", ["simmer", "medium"]),
        ("en", "It proves slowly in a 17C larder.", [(17, 17)]),
        ("en", "You should end up with a water temperature of 28°C.", [(28, 28)]),
        ("fr", "Laissez tremper les pois 1 nuit.", ["overnight"]),
        ("it", "Aggiungete il pecorino stagionato 12 mesi.", []),
        ("de", "Dazu passt das 10-Minuten-Brot.", []),
        ("de", "Die Marmelade muss sprudelnd kochen.", ["boil"]),
        ("no", "Ha pastaen i vannet når det koker.", ["boil"]),
        ("es", "Baja a fuego medio y tapa la olla.", ["medium"]),
        ("es", "Luego baja a medio y cocina la salsa.", ["medium"]),
        ("es", "Hornea 30 minutos a 180 °C y luego 15 a 90 °C.", [(30, 30), (180, 180), (15, 15), (90, 90)]),
        ("es", "Puedes hacer la salsa con días de antelación.", [(None, None)]),
        ("en", "Fry 2 minutes for rare; for well done, 6.", [(2, 2), (6, 6)]),
        ("nl", "Zet de friet in de airfryer, 200 gr, en schud af en toe.", [(200, 200)]),
        ("fr", "Mangez la tarte dans les 2 jours.", [(None, 2)]),
        ("fr", "Ajoutez le persil dans les 2 dernières minutes.", [(2, 2)]),
        ("fr", "Gardez le beurre sous 15 °C.", [(None, 15)]),
    ],
)
def test_wording(language, text, expected):
    assert values(text, language) == expected


@pytest.mark.parametrize(
    ("language", "text", "units"),
    [
        ("en", "Add the milk, 5 minutes, 100 degrees, speed 2.", ["minute", "celsius"]),
        ("en", "Set the air fryer to 180 degrees.", ["celsius"]),
        ("da", "Varm ovnen op til 480 grader.", ["celsius"]),
        ("da", "Varm ovnen op til 425 grader.", ["fahrenheit"]),
        ("en", "Proof 2 hours, folding after 20, 40 and 60 minutes.", ["hour", "minute", "minute", "minute"]),
    ],
)
def test_a_unit_that_is_left_out(language, text, units):
    assert [p.measure.unit for p in select([text], None, language).proposals if p.keep] == units

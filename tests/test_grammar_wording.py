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
    ],
)
def test_wording(language, text, expected):
    assert values(text, language) == expected

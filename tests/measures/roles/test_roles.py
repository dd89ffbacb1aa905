"""What each temperature is that of, and what each time is spent on."""

import pytest

from pipeline.measures import select


def proposals(text, title=None):
    """A bar separates steps."""
    return [p for p in select(text.split("|"), title).proposals if p.keep]


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("Preheat the oven to 400°F.", "oven"),
        ("Heat a Dutch oven over medium heat.", "stovetop"),
        ("Heat the broiler to high.", "grill"),
        ("Get the smoker to 225°F.", "grill"),
        ("Light the grill.|Cook the chops over medium heat.", "grill"),
        ("Light the grill.|Warm the glaze in a saucepan over low heat.", "stovetop"),
        ("Set the air fryer to 200°C.", "appliance"),
        ("Tip it into the slow cooker.|Cook on low.", "appliance"),
        ("Heat the oil in a deep pan to 350°F.", "liquid"),
        ("Cook the syrup until a thermometer reads 240°F.", "liquid"),
        ("Bring to a boil, then simmer.", "liquid liquid"),
        ("Roast at 200°C until the thickest part reads 74°C.", "oven food"),
        ("Proof the dough at 27°C.", "ambient"),
        ("Freeze the salmon at -20°C.", "ambient"),
        ("Serve at room temperature.", "ambient"),
        ("Preheat the stone for 45 minutes.", "cook"),
        ("Cook, stirring often, until soft, about 5 minutes.", "cook"),
        ("Melt the butter in a pan.|Add the flour and stir for 2 minutes.", "cook"),
        ("Crack the eggs into a bowl.|Add the sugar and whisk for 2 minutes.", "prep"),
        ("Whisk the yolks over simmering water for 6 minutes.", "liquid cook"),
        ("Remove from the heat and stir for 1 minute.", "prep"),
        ("Knead until smooth. This takes about 10 minutes.", "prep"),
        ("Churn for 25 minutes.", "prep"),
        ("Let it cook 5 minutes, then let it rest 5 minutes.", "cook wait"),
        ("Let it sit over low heat for 10 minutes.", "stovetop cook"),
        ("Turn off the oven and leave the meringues for 2 hours.", "wait"),
        ("Soak in boiling water for 10 minutes.", "liquid wait"),
        ("Chill 2 hours before serving.", "wait"),
        ("Chill at least 4 hours or overnight before serving.", "wait wait"),
        ("Marinate up to 2 hours.", "wait"),
        ("Chill up to 2 days.", "storage"),
        ("The sauce can be made 1 day ahead.", "storage"),
        ("They will last a week in a tin.", "storage"),
        ("Bake 1 hour, basting every 10 minutes.", "cook timing"),
        ("Uncover for the last 5 minutes.", "timing"),
        ("Add the peas for the last minute.", "timing"),
        ("Take it out of the fridge 30 minutes before serving.", "timing"),
        ("Check after 20 minutes.", "timing"),
        ("Cook 2 minutes less than the package says.", "timing"),
        ("Den Teig 10 Minuten kneten, 1 Stunde gehen lassen und 30 Minuten backen.", "prep wait cook"),
        ("Laat het deeg 1 uur rusten en daarna 20 minuten bakken.", "wait cook"),
    ],
)
def test_roles(text, roles):
    assert " ".join(p.measure.role for p in proposals(text)) == roles


@pytest.mark.parametrize(("title", "role"), [("Air fryer wings", "appliance"), ("Sticky wings", "oven")])
def test_the_title_names_the_appliance(title, role):
    assert [p.measure.role for p in proposals("Bake the wings at 200°C.", title)] == [role]


@pytest.mark.parametrize(
    ("text", "is_sure"),
    [
        ("Preheat the oven to 350°F.", True),
        ("Bake 20 minutes.", True),
        ("Bring to a boil.", True),
        ("Wait 5 minutes.", True),
        ("Add the spinach, cover and wait 2 minutes.", False),
        ("Turn off the heat and let the cheese melt for 2 minutes.", False),
        ("Choisissez une cuisson basse température.", False),
        ("Set a pan over medium heat.", True),
        ("Stir for 2 minutes.", False),
        ("Give it 10 minutes.", False),
        ("Let it steam 10 minutes.", False),
        ("Take it to 160°F.", False),
    ],
)
def test_only_plain_cases_are_sure(text, is_sure):
    [proposal] = proposals(text)
    assert (proposal.confidence == "sure") == is_sure


def roles_in(text, language):
    return " ".join(p.measure.role for p in select(text.split("¶"), None, language).proposals if p.keep)


@pytest.mark.parametrize(
    ("language", "text", "roles"),
    [
        ("en", "Add the leeks, 4 min | 120°C | speed 1.", "cook appliance"),
        ("en", "Tip in the nuts, 8 sec, speed 7.", "prep"),
        ("en", "Add the milk, 6 min/90/speed 3.", "cook appliance"),
        ("en", "Beat on high speed until the syrup cools to 90°F.", "liquid"),
        ("de", "Die Milch zugeben, Stufe 2, 90°C, 7 Min.", "appliance cook"),
        ("de", "Die Butter zugeben, 3 Min. 50°C Stufe 2.", "cook appliance"),
        ("de", "Den Lauch 5 Sek./Stufe 5 und dann 3 Min./Varoma/Stufe 1.", "prep cook"),
        ("de", "Die Puffer auf Stufe 6 etwa 4 Minuten braten.", "cook"),
        ("de", "Alles in den Mixtopf geben.¶Bei 160°C 30 Minuten backen.", "oven cook"),
        ("es", "Programamos 12 minutos, 100 grados y velocidad cuchara.", "cook appliance"),
        ("es", "Añade la leche, 8 minutos, temperatura 90, velocidad 4.", "cook appliance"),
        ("fr", "Ajoutez le lait et réglez vitesse 3, 80°C, 6 min.", "appliance cook"),
        ("it", "Unite il latte: 7 min. 90° vel. 4.", "cook appliance"),
        ("pt", "Junte o leite e programe 20 seg/vel 6.", "prep"),
        ("nl", "Voeg de melk toe, 6 min, 90°C, stand 3.", "cook appliance"),
        ("sv", "Häll i mjölken, 6 min 90°C hastighet 3.", "cook appliance"),
        ("da", "Tilsæt mælken, 6 min, 90°C, hastighed 3.", "cook appliance"),
        ("no", "Tilsett melken, 20 sek, hastighet 6.", "prep"),
    ],
)
def test_heated_food_processors(language, text, roles):
    assert roles_in(text, language) == roles


@pytest.mark.parametrize(
    ("language", "text", "roles"),
    [
        ("en", "Finish the tart at medium heat (350°F oven).", "oven oven"),
        ("en", "Set a skillet over medium heat (350°F).", "stovetop stovetop"),
        ("de", "Den Backofen mit Grillfunktion auf 230 Grad stellen.", "oven"),
        ("en", "Set the deep fryer to 180°C.", "liquid"),
        ("en", "Fill a pot with oil.¶Heat to 360°F.", "liquid"),
        ("en", "Set a griddle over medium heat.", "stovetop"),
        ("en", "Heat the griddle to 375°F.", "appliance"),
        ("en", "Soften it in the microwave.¶Put it in a pot.¶Reduce the heat to low.", "stovetop"),
        ("en", "Light the grill.¶Boil the glaze.¶Reduce the heat to low.", "liquid stovetop"),
        ("en", "Get out the slow cooker.¶Brown the beef over high heat.", "stovetop"),
        ("en", "Fill the slow cooker.¶Turn the heat to low.", "appliance"),
        ("en", "Let the chops go, 3 minutes per side.", "cook"),
        ("en", "Soak the bread 1 minute per side.", "wait"),
        ("en", "Soak the beans first 2 hours.", "wait"),
        ("en", "Cover it for the first 20 minutes.", "timing"),
        ("pt", "Asse primeiro 10 minutos.", "cook"),
        ("pt", "Tampe e espere 5 minutos em fogo baixo.", "cook stovetop"),
        ("nl", "Laat de rijst 15 minuten op laag vuur wellen.", "cook stovetop"),
        ("en", "Turn the flame to low and keep for 8 minutes.", "stovetop cook"),
        ("en", "Set the slow cooker to low and leave the beans for 7 hours.", "appliance cook"),
        ("en", "Fry 4 minutes, flip it and give it 2 minutes more.", "cook cook"),
        ("en", "Ladle in the stock and stir for 20 minutes.", "cook"),
        ("en", "Boil the syrup, tip it in and whisk for 6 minutes until cold.", "liquid prep"),
        ("en", "Lay the skewers in water for 20 minutes.", "wait"),
        ("en", "Let the prawns cook in the lime juice for 12 minutes.", "wait"),
        ("en", "Sear the prawns for 2 minutes and toss in the lime juice.", "cook"),
        ("en", "Fold after 30 and 60 minutes.", "timing timing"),
        ("en", "Poach the garlic in oil at 90°C in the oven.", "oven"),
        ("en", "Air fry until the chicken is at 74°C.", "food"),
        ("en", "Grill the steak to 54°C.", "food"),
        ("en", "The butter should be about 15°C.", "food"),
        ("en", "Store the butter at 4°C.", "ambient"),
        ("en", "Serve at 8°C.", "liquid"),
        ("en", "Roast the semolina on a low flame.", "stovetop"),
    ],
)
def test_competing_cues(language, text, roles):
    assert roles_in(text, language) == roles


def test_a_noun_is_not_sure():
    assert proposals("Put it with the lemon and ice water for 5 minutes.")[-1].confidence == "likely"

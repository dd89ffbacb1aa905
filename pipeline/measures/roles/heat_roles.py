"""Say what a temperature is that of."""

from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.heat_context import Degrees, Level
from pipeline.measures.roles.rules import Rule, Table, Verdict, Where, decide, otherwise
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span


def heat_role(recipe: Recipe, index: int, s: Sentence, span: Span) -> Verdict:
    if span.level:
        return decide(LEVELS, Level(recipe, index, s, span)) or ("stovetop", GUESS)
    degrees = Degrees(recipe, index, s, span)
    return decide(DEGREES, degrees) or (degrees.probed([]), GUESS)


# fmt: off
# Where none of these applies, a level is guessed to be a burner's.
LEVELS: Table[Level] = (
    Rule("level of an oven or a grill", lambda h: h.own_device, SURE, "Sear it over [high direct heat].",
         lambda h: h.own_device),
    Rule("level by a pan", "stovetop", SURE, "Light the grill.¶Warm the glaze in a saucepan over [low heat].",
         lambda h: h.device == "stovetop"),
    Rule("heat and no other device", "stovetop", SURE, "Soften the leeks over [low heat].",
         lambda h: h.says_heat and not h.near("oven", 8, 6) and not h.near("bake", 8, 6) and not h.rivals),
    Rule("level by a device", lambda h: h.device, LIKELY, "Heat the broiler to [high].", lambda h: h.device),
    Where(lambda h: h.near("bake", 8, 6), (
        Rule("roasted on a flame", "stovetop", GUESS, "Roast the semolina on a [low flame].",
             lambda h: h.says_heat and "oven" not in h.recipe.tags and h.near("flame", 0)),
        Rule("baked at a level", "oven", GUESS, "Bake at [medium heat].", otherwise),
    )),
    Rule("fries or boils", "stovetop", SURE, "Light the grill.¶Fry the onions over [medium heat].",
         lambda h: h.is_flame and not h.is_slow and (h.near("frying", 20, 8) or h.near("bubbling", 20, 8))),
    Rule("the recipe's appliance", "appliance", SURE, "Tip it into the slow cooker.¶Cook on [low].",
         lambda h: "appliance" in h.rivals
         and (h.is_slow or not (h.is_flame or h.near("flame", 4) or "passing" in h.recipe.tags))),
    Rule("pan named earlier", "stovetop", SURE, "Light the grill.¶Boil the glaze.¶Reduce the heat to [low].",
         lambda h: h.earlier_device == "stovetop"),
    Rule("device named earlier", lambda h: h.earlier_device, GUESS, "Light the grill.¶Cook over [medium heat].",
         lambda h: h.earlier_device),
    Rule("hours at a level", "appliance", GUESS, "Cook on [low] for 8 hours.",
         lambda h: not h.is_flame and (h.is_slow or "appliance" in h.rivals)),
    Rule("level and no other device", "stovetop", LIKELY, "Cook on [low].", lambda h: not h.rivals),
)

_NAMED: Table[Degrees] = (
    Rule("the oven's grill", "oven", LIKELY, "de: Den Backofen mit Grillfunktion auf [230 Grad] stellen.",
         lambda h: h.likely[0] == "grill" and h.near("oven", 10, 5) and not h.has_word("or", 10)),
    Rule("place named", "ambient", SURE, "The fridge should be [4°C].", lambda h: h.likely[0] == "ambient"),
    Rule("holder named", lambda h: h.likely[0], LIKELY, "Heat the oil in a deep pan to [350°F].",
         lambda h: h.likely[0] != "oven"),
    Rule("baked in another device", Degrees.other_baker, GUESS, "Fill the air fryer.¶Bake at [200°C].",
         Degrees.other_baker),
    Rule("only an oven named", "oven", SURE, "Bake at [200°C].",
         lambda h: h.heat > 125 and set(h.likely) <= {"oven", "stovetop"} and "appliance" not in h.recipe.tags),
    Rule("oven named first", "oven", LIKELY, "Bake at [100°C].", otherwise),
)

# Nothing in the sentence says what is that hot.
_UNNAMED: Table[Degrees] = (
    Rule("served cool", "liquid", GUESS, "Serve at [8°C].", lambda h: 0 < h.heat < 20 and h.has_word("serve", 10, 2)),
    Rule("as mild as a room", "ambient", GUESS, "It should be about [22°C].",
         lambda h: "ambient" in h.fits
         and (h.heat < 26 or (h.is_setting and (h.heat < 30 or not h.near("cook", 10, 4))))),
    Rule("fried or boiled", "liquid", GUESS, "Fry at [180°C].",
         lambda h: "liquid" in h.fits and (h.near("frying", 25, 6) or h.near("bubbling", 10, 4))),
    Rule("cooked until a sugar's heat", "liquid", GUESS, "Cook until [118°C].",
         lambda h: 102 < h.heat < 160 and h.near("until", 3)),
    Rule("oil named just before", "liquid", GUESS, "Fill a pot with oil.¶Heat to [360°F].",
         lambda h: 140 < h.heat < 205 and not h.is_setting and not h.near("preheat", 8, 4) and h.is_oil_waiting()),
    Rule("as hot as a device", Degrees.set_device, GUESS, "Turn it down to [160°C].",
         lambda h: h.heat > 102 or (h.is_setting and h.heat > 85)),
    Rule("stirred to a heat", "liquid", GUESS, "Stir it up to [82°C].",
         lambda h: not h.near("until", 3)
         and (h.near("mix", 20, 6) or (h.near("cook", 10, 4) and not h.near("until", 8) and not h.index))),
)

# Where none of these applies, a figure is guessed to be that of the last solid or liquid.
DEGREES: Table[Degrees] = (
    Rule("gas mark", "oven", SURE, "Turn it to [gas mark 4].", lambda h: h.span.unit in ("gas_mark", "thermostat")),
    Rule("oven just before it", "oven", SURE, "Oil the chicken and heat the oven to [400°F].",  # most figures end here
         lambda h: h.follows_oven() and not h.near("appliance", 12, 8) and not h.near("grill", 12, 8)),
    Rule("heat of a programme", "appliance", SURE, "Add the milk, 6 min/[90°C]/speed 3.", Degrees.is_programmed),
    Where(lambda h: h.near("core", 14, 5) and "food" in h.fits and not h.near("oven", 3, 1), (
        Rule("middle of a stirred liquid", "liquid", GUESS, "Whisk until the center of the custard is [77°C].",
             lambda h: h.nearest == "liquid" and h.names("mix") and not h.near("meat", 20)),
        Rule("core", "food", LIKELY, "Roast until the thickest part is [74°C].", otherwise),
    )),
    Where(lambda h: h.near("probe", 14, 6) and not h.near("oven", 4, 1) and not h.near("grill", 4, 1), (
        Rule("thermometer in nothing named", lambda h: h.probed([]), GUESS, "Stop when a thermometer reads [60°C].",
             lambda h: not h.named),
        Rule("thermometer in a solid", "food", SURE, "Cook until the chicken registers [74°C].",
             lambda h: h.probed(h.named) == "food"),
        Rule("thermometer", lambda h: h.probed(h.named), LIKELY,
             "Heat the oven until the stone reads [450°C].", otherwise),
    )),
    Rule("in a device", Degrees.device_after, LIKELY, "Poach the garlic in oil at [90°C] in the oven.",
         Degrees.device_after),
    Rule("cold butter", "food", GUESS, "The butter should be about [15°C].",
         lambda h: h.heat < 25 and h.is_of_solid_fat()),
    Where(lambda h: "ambient" in h.fits and not h.near("core", 5, 4) and not {"appliance", "oven"} & set(h.named), (
        Rule("left at a heat", "ambient", LIKELY, "Proof the dough at [27°C].",
             lambda h: h.is_setting and h.near("wait", 8, 3)
             and (h.nearest != "liquid" or not h.near("liquid", 20, 2))),
        Rule("stored at a heat", "ambient", LIKELY, "Store the butter at [4°C].", lambda h: h.near("store", 8, 4)),
        Rule("at a frost", "ambient", LIKELY, "Put the salmon at [-20°C].", lambda h: h.heat < 0 and h.is_setting),
    )),
    Rule("reached in a device", "food", GUESS, "Grill until [60°C].",
         lambda h: "food" in h.fits and h.heat > 40 and h.nearest in ("grill", "oven") and not h.near("oven", 2, 1)
         and (h.near("until", 5) or h.near("off", 4, 3))),
    Rule("grilled to a heat", "food", GUESS, "Put the steak on and grill to [54°C].",
         lambda h: h.nearest == "grill" and 45 < h.heats[-1] < 76 and "food" in h.named and not h.is_setting),
    Where(lambda h: h.near("fryer", 6, 2) and not h.near("oil", 20, 8), (
        Rule("air fryer for short", "appliance", GUESS, "Get out the air fryer.¶Set the fryer to [180°C].",
             lambda h: "appliance" in h.recipe.tags and "passing" not in h.recipe.tags),
        Rule("deep fryer", "liquid", GUESS, "Set the deep fryer to [180°C].", otherwise),
    )),
    Rule("griddle set in degrees", "appliance", LIKELY, "Heat the griddle to [375°F].",
         lambda h: h.nearest == "stovetop" and "appliance" in h.fits and "liquid" not in h.named
         and h.near("griddle", 6, 2)),
    Where(lambda h: h.likely, _NAMED),
    Where(otherwise, _UNNAMED),
)
# fmt: on

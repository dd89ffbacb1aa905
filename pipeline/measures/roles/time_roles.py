"""Say what a time is spent on: by the words beside it, or else by its verb and then by its length."""

from pipeline.measures.roles.programmes import beside, has_speed, is_separated
from pipeline.measures.roles.rules import Rule, Table, Verdict, Where, decide, otherwise
from pipeline.measures.roles.time_context import DAY, HEAT, HEAT_OFF, HOUR, Judged, Time, is_hot
from pipeline.measures.sentences import GUESS, LIKELY, SURE

_USUALLY_WITHIN = {"prep": 1200, "cook": 12 * HOUR, "wait": DAY - 1}  # seconds


def time_role(t: Time) -> Verdict:
    if verdict := (t.has_neighbour and decide(BY_NEIGHBOURS, t)) or decide(BY_FORM, t):
        return verdict
    role, doubt = decide(BY_VERB if t.verb else WITHOUT_VERB, t) or ("cook", GUESS)
    judged = Judged(t, role, t.clause_doubt if t.verb else doubt)
    if verdict := decide(BY_SENSE, judged):
        judged = Judged(t, *verdict)
    if judged.role == "wait" and (verdict := decide(KEPT_OR_LEFT, judged)):
        return verdict
    return (judged.doubt == SURE and decide(DOUBTS, judged)) or (judged.role, judged.doubt)


def _same(j: Judged) -> str:
    return j.role


# fmt: off
BY_NEIGHBOURS: Table[Time] = (
    Where(lambda t: t.s.starts("timing_after", t.after), (
        Rule("made earlier", "storage", GUESS, "You can make the sauce [3 hours] earlier.",
             lambda t: (t.seconds >= HOUR and ("make" in t.own or t.is_optional()))
             or ("make" in t.own and not t.span.unit)),
        Rule("word for a point after it", "timing", LIKELY, "Cook [2 minutes] less than the package says.", otherwise),
    )),
    Where(lambda t: t.follows("timing_before") and not t.near("store", 3), (  # but "it will last 3 days"
        Rule("interval", "timing", SURE, "Roast, basting every [10 minutes].", lambda t: t.follows("every")),
        Rule("word for a point before it", "timing", LIKELY, "Uncover for the last [5 minutes].", otherwise),
    )),
    Where(lambda t: t.s.starts("ahead", t.after) or t.s.follows("ahead_before", t.start), (
        Rule("made ahead", "storage", SURE, "The sauce can be made [1 day] ahead.",
             lambda t: "make" in t.own or "store" in t.own or t.is_optional() or t.is_limit),
        Rule("shortly ahead", "timing", GUESS, "Take the butter out [1 hour] ahead.",
             lambda t: t.span.unit and t.seconds < 4 * HOUR),
        Rule("long ahead", "storage", GUESS, "Cook the beets [2 days] ahead.", otherwise),
    )),
    Where(lambda t: t.precedes and t.may_be_point(), (
        Rule("may be done days before", "storage", GUESS, "You can cook it [2 days] before serving.",
             lambda t: t.is_optional() and t.seconds >= DAY and t.lead().isdisjoint(("let", "move"))),
        Where(lambda t: not t.has_lasting_verb(), (
            Rule("made before", "storage", GUESS, "Make the dressing [3 hours] before serving.",
                 lambda t: "move" not in t.lead() and ("make" in t.lead() or t.is_optional())
                 and (t.seconds >= HOUR or not t.span.unit)),
            Rule("at most so long before", "storage", GUESS, "Slice them [up to 2 hours] before serving.",
                 lambda t: t.is_limit and "move" not in t.lead()),
            Rule("point before", "timing", GUESS, "Take it out of the fridge [30 minutes] before serving.", otherwise),
        )),
    )),
)

BY_FORM: Table[Time] = (
    Rule("list of points", "timing", LIKELY, "Fold after 30 and [60 minutes].",
         lambda t: t.previous and t.is_listed_after("timing")),
    Rule("word for a point inside it", "timing", LIKELY, "fr: Ajoutez le fromage les [5 dernières minutes].",
         lambda t: t.holds("timing_within")),
    Where(lambda t: t.recipe.names_speed and has_speed(t.s, t.span), (
        Rule("programme with a heat", "cook", SURE, "Add the leeks, [4 min]/120°C/speed 1.", Time.has_own_setting),
        Rule("programme that steams", "cook", SURE, "Add the fish, [15 min]/Varoma/speed 1.",
             lambda t: beside(t.s, t.span, "steam_setting")),
        Rule("programme with no heat", "prep", SURE, "Tip in the nuts, [8 sec], speed 7.",  # a hob has steps too
             lambda t: is_separated(t.s, t.span)
             or (not t.is_hot and t.own.isdisjoint(("cook", "wait", "oven", "pan", "flame")))),
    )),
)

# A verdict of this table is as sure as the choice of the verb's clause.
BY_VERB: Table[Time] = (
    Where(lambda t: "store" in t.verb, (
        Rule("kept on a flame", "cook", SURE, "Turn the flame to low, cover and keep for [8 minutes].",
             lambda t: t.span.low and t.seconds <= HOUR and t.clause.isdisjoint(HEAT_OFF) and t.is_left_on()),
        Rule("held at a heat", "cook", SURE, "Heat the milk to 85°C and hold for [20 minutes].",
             lambda t: t.is_hot or ("keep" in t.verb and (t.stays_on_heat() or t.follows_heat()))),
        Rule("verb of keeping", "storage", SURE, "It keeps for [3 days].", otherwise),
    )),
    Where(lambda t: "cook" in t.verb, (
        Rule("residual heat", "wait", SURE, "Let it cook in the residual heat for [10 minutes].",
             lambda t: "residual" in t.clause),
        Rule("steams off the heat", "wait", SURE, "Let it steam off the heat for [10 minutes].",
             lambda t: "misleading" in t.verb and t.clause & HEAT_OFF),
        Rule("verb of cooking", "cook", SURE, "Bake [20 minutes].", otherwise),
    )),
    Where(lambda t: "prep" in t.verb, (
        Rule("worked over heat", "cook", SURE, "Beat the yolks for [5 minutes] on a low flame.",
             lambda t: (t.is_hot or "flame" in t.clause) and "off" not in t.clause),
        Rule("verb of working", "prep", SURE, "Knead for [10 minutes].", otherwise),
    )),
    Rule("stands on the heat", "cook", SURE, "Let it sit in the oven for [10 minutes].",
         lambda t: "stay" in t.verb and t.stays_on_heat()),
    Where(lambda t: t.is_hot and t.seconds <= 3 * HOUR and "stay" not in t.verb, (
        Rule("thaws in an appliance", "cook", SURE, "Thaw it in the microwave on low for [3 minutes].",
             lambda t: "appliance" in t.clause),
        Rule("swells over a flame", "cook", SURE, "nl: Laat de rijst [15 minuten] op laag vuur wellen.",
             Time.is_over_flame),
    )),
    Rule("verb of waiting", "wait", SURE, "Let it rest [5 minutes].", otherwise),
)

# Stirring is `cook` on the heat and `prep` off it.
_STIRRED: Table[Time] = (
    Rule("stirred off the heat", "prep", SURE, "Whisk off the heat for [1 minute].", lambda t: "off" in t.clause),
    Rule("stirred until cold", "prep", GUESS, "Boil the syrup, tip it in and whisk for [6 minutes] until cold.",
         lambda t: "rested" in t.ends and "cooked" not in t.ends and not t.is_hot),
    Rule("stirred on the heat", "cook", LIKELY, "Add the almonds; stir until golden, [3 minutes].",
         lambda t: t.is_hot or "cooked" in t.ends or "cook" in t.ends or not t.clause.isdisjoint(HEAT)),
    Rule("stirred up to a heat", "cook", GUESS, "Whisk until the custard registers 70°C, about [5 minutes].",
         lambda t: "probe" in t.ends and "wait" not in t.ends and any(map(is_hot, t.previous[-1:]))),
    Rule("whipped", "prep", LIKELY, "Whisk for [4 minutes] until fluffy.",
         lambda t: "whipped" in t.ends or "whipped" in t.clause),
    Rule("stirred in a hot pan", "cook", GUESS, "Melt the butter in a pan.¶Add the flour and stir for [2 minutes].",
         Time.was_heat_on),
    Rule("stirred for long", "cook", GUESS, "Ladle in the stock and stir for [20 minutes].",
         lambda t: t.seconds > 900 and t.was_heat_on() is None),
    Rule("stirred", "prep", GUESS, "Whisk the eggs for [12 minutes].", otherwise),
)

# Where none of these applies, a time is guessed to be `cook`.
WITHOUT_VERB: Table[Time] = (
    Rule("in a cold or quiet place", "wait", LIKELY, "Put it in the fridge for [30 minutes].",
         lambda t: ("cold" in t.clause and "off" not in t.clause) or "place" in t.clause),
    Where(lambda t: "mixer" in t.clause or "speed" in t.clause, (
        Rule("in a heated mixer", "cook", LIKELY, "Run the blender at 90°C for [6 minutes].", lambda t: t.is_hot),
        Rule("in a mixer", "prep", LIKELY, "Run the blender for [1 minute].", otherwise),
    )),
    Where(lambda t: "mix" in t.clause and "stirring" not in t.clause, _STIRRED),
    Where(Time.is_taken_off, (
        Rule("stirring off the heat", "prep", GUESS, "Take it off the heat, stirring for [2 minutes].",
             lambda t: t.is_stirred or "mix" in t.clause),
        Rule("off the heat", "wait", GUESS, "Put it in the turned off oven for [5 minutes] until golden.", otherwise),
    )),
    Rule("on the heat", "cook", LIKELY, "Put it in the oven for [20 minutes].",
         lambda t: t.is_hot or not t.clause.isdisjoint(HEAT) or "cooked" in t.clause),
    Where(lambda t: "let" in t.clause, (
        Rule("left until cooked", "cook", GUESS, "Leave for [5 minutes] until golden.", lambda t: "cooked" in t.ends),
        Rule("left on the heat", "cook", GUESS, "Bring to a simmer and leave for [20 minutes].", Time.stays_on_heat),
        Rule("left to cook on", "cook", GUESS, "Fry 4 minutes, flip it and give it [2 minutes] more.", Time.goes_on),
        Rule("left", "wait", GUESS, "Cover and leave for [20 minutes].", otherwise),
    )),
    Rule("until cooked", "cook", LIKELY, "Add the leeks for [5 minutes], until tender.",
         lambda t: "cooked" in t.ends or "cook" in t.ends),
    Where(lambda t: t.is_stirred or "whipped" in t.ends, _STIRRED),
    Rule("until rested", "wait", GUESS, "Cover it until doubled, about [1 hour].",
         lambda t: "wait" in t.ends or "rested" in t.ends),
    Where(lambda t: t.last_deed and "cook" not in t.last_deed and t.last_deed.isdisjoint(HEAT), (
        Rule("after working", "prep", GUESS, "Knead until smooth. This takes about [20 minutes].",
             lambda t: t.last_deed & {"prep", "mixer"}),
        Rule("after waiting", "wait", GUESS, "Let it cool. This takes about [5 minutes].",
             lambda t: t.last_deed & {"wait", "store", "cold", "off"}),
        Rule("soon after mixing", "prep", GUESS, "Whisk the eggs. This takes about [3 minutes].",
             lambda t: t.seconds <= 600 and not t.was_heat_on()),
        Rule("long after mixing", "wait", GUESS, "Toss the cabbage with the salt. It needs [30 minutes].",
             lambda t: not t.was_heat_on()),
    )),
    Where(lambda t: "pan" not in t.own and not t.last_deed, (
        Rule("hours of nothing", "wait", GUESS, "Cover it for [3 hours].", lambda t: t.seconds >= 2 * HOUR),
        Rule("in water", "wait", GUESS, "Lay the skewers in water for [20 minutes].", Time.is_in_water),
    )),
)

# The three tables below revise the verdict so far, each in turn.
BY_SENSE: Table[Judged] = (
    Rule("cooks in acid", "wait", GUESS, "Let the prawns cook in the lime juice for [12 minutes].",
         lambda j: "acid" in j.time.own and j.role == "cook" and not j.time.names_heat()),
    Rule("a side at a time", "cook", LIKELY, "Let the chops go, [3 minutes] per side.",
         lambda j: j.role != "cook" and j.time.span.per == "side" and j.time.own.isdisjoint(("wait", "prep"))),
    Where(lambda j: j.role == "storage", (
        Rule("kept for a short while", "wait", GUESS, "Keep it in the fridge for [30 minutes].",
             lambda j: ("keep" in j.time.verb or (j.time.span.high is None and j.time.span.low))
             and not j.time.is_limit and j.time.rough_seconds < 2 * DAY and not j.time.is_optional()),
        Rule("keeps up to days", "storage", SURE, "Store it, covered, for [up to 3 days].",
             lambda j: j.time.is_limit and j.time.seconds >= DAY),
        Rule("keeps", "storage", LIKELY, "It keeps for [3 days].", otherwise),
    )),
    Rule("too long with no heat", "wait", GUESS, "Rub the pork with salt [12 hours].",
         lambda j: j.role != "wait" and j.time.rough_seconds > (HOUR if j.role == "prep" else 3 * HOUR)
         and not j.is_heated()),
)

# `storage` and `wait` share their verbs.
KEPT_OR_LEFT: Table[Judged] = (
    Where(lambda j: j.time.rough_seconds >= HOUR, (
        Where(lambda j: j.time.is_limit and (j.is_parked() or "can" in j.time.own), (
            Rule("left up to days", "storage", LIKELY, "Chill [up to 2 days].", lambda j: j.time.seconds >= DAY),
            Rule("left up to hours", "storage", GUESS, "Cover and chill [up to 6 hours].", otherwise),
        )),
        Rule("may be left", "storage", GUESS, "You can refrigerate it [overnight].",
             lambda j: j.is_parked() and j.time.rough_seconds >= 4 * HOUR and j.time.is_optional()),
        Where(lambda j: j.is_parked() and j.time.rough_seconds >= 2 * DAY
              and not (j.time.span.high is None and j.time.span.low), (
            Rule("put away for days", "storage", GUESS, "Freeze for [3 months].", Judged.is_put_away),
            Rule("left for days", "wait", GUESS, "Let it stand for [3 days].", otherwise),
        )),
    )),
)

# What keeps a verdict from being sure.
DOUBTS: Table[Judged] = (
    Rule("length or point", _same, LIKELY, "Chill [2 hours] before serving.",
         lambda j: j.time.precedes and j.time.may_be_point()),
    Rule("verb of two senses", _same, LIKELY, "Let it steam [10 minutes].", lambda j: "misleading" in j.time.verb),
    Where(lambda j: j.role != "storage", (
        Rule("optional", _same, LIKELY, "You can bake it for [20 minutes].", lambda j: "can" in j.time.own),
        Rule("a limit", _same, LIKELY, "Marinate [up to 2 hours].", lambda j: j.time.is_limit),
        Rule("long for its role", _same, LIKELY, "Knead for [30 minutes].",
             lambda j: j.time.rough_seconds > _USUALLY_WITHIN[j.role]),
        Rule("verbs disagree", _same, LIKELY, "Keep the jars in a 225 degree oven [20 minutes].",
             lambda j: j.time.verb and j.role not in j.time.verb.intersection(*j.time.verbs)),
        Rule("cooks away from the heat", _same, LIKELY, "Cook it in a bowl for [5 minutes].",
             lambda j: j.role == "cook" and not j.time.clause.isdisjoint(HEAT_OFF)),
        Rule("let cook with the heat off", _same, LIKELY, "Turn off the heat and let the cheese melt for [2 minutes].",
             lambda j: j.role == "cook" and "let" in j.time.clause and j.time.near("off", 16)),
        Where(lambda j: j.role != "cook" and j.time.verb, (
            Rule("heat beside it", _same, LIKELY, "Bring to a boil and let it rest [5 minutes].",
                 lambda j: j.time.is_hot or j.time.follows_heat()),
            Rule("ends cooked", _same, LIKELY, "Soak for [10 minutes] until soft.",
                 lambda j: j.time.ends & {"cooked", "cook"}),
            Rule("waits in a device", _same, LIKELY, "Cool in the oven for [1 hour].",
                 lambda j: j.role == "wait" and not j.time.clause.isdisjoint(HEAT)),
            Rule("waits while worked", _same, LIKELY, "Stir to cool for [5 minutes].",
                 lambda j: j.role == "wait" and j.time.clause & {"mix", "mixer"}),
            Rule("waits after other work", _same, LIKELY, "Add the spinach, cover and wait [2 minutes].",
                 lambda j: "idle" in j.time.verb and (len(j.time.earlier) > 1 or j.time.was_heat_on())),
            Rule("stands unbidden", _same, LIKELY, "Stand for [5 minutes].",
                 lambda j: "stay" in j.time.verb and "let" not in j.time.clause),
        )),
    )),
)
# fmt: on

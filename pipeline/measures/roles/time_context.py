"""What the rules may ask about a time: the words beside it, the clause that governs it, and whether the heat is on."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import filterfalse

from pipeline.measures.amounts import SECONDS
from pipeline.measures.languages.phrases import Phrases
from pipeline.measures.languages.wordlists import Language, Tags
from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.clauses import Clause, clauses_after, clauses_before
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span

VERBS = frozenset({"cook", "wait", "prep", "store"})
HEAT = frozenset({"flame", "oven", "grill", "appliance"})
HEAT_OFF = frozenset({"off", "bowl", "wait", "cold", "prep", "mixer"})
HOUR, DAY = SECONDS["hour"], SECONDS["day"]
_HEAT_ON = frozenset({"cook", "flame", "pan", "cooked"})
_TELLING = VERBS | HEAT | {"cold", "place", "mixer", "speed", "off", "cooked", "let"}
_DEEDS = VERBS | HEAT | {"mixer", "cold", "off", "mix"}
_BREAKS = frozenset({"and", "then", "stop"})
_NONE: Tags = frozenset()


@cache
def _neighbours(language: Language) -> tuple[Phrases[bool], frozenset[str]]:
    """What can matter just before a time, and just after it. Most times have neither."""
    before = (language.grammar[key].values for key in ("about", "padding", "timing_before", "ahead_before"))
    after = (language.grammar[key].by_first for key in ("padding", "or_so", "timing_after", "ahead", "before"))
    return Phrases({phrase: True for phrases in before for phrase in phrases}), frozenset("-)").union(*after)


class Time:
    """The nth span of a sentence. The temperatures, and the times before it, have their roles."""

    def __init__(self, recipe: Recipe, index: int, s: Sentence, spans: list[Span], n: int) -> None:
        self.recipe, self.index, self.s = recipe, index, s
        self.span = span = spans[n]
        self.previous, self.around = spans[max(n - 3, 0) : n], spans[max(n - 2, 0) : n + 3]
        self._last_time: Span | None = None
        for other in self.previous:
            if other.kind == "duration":
                self._last_time = other
        self.seconds = (span.high or span.low or 0) * SECONDS[span.unit] if span.unit else 0
        self.rough_seconds = self.seconds or self._guessed_seconds()  # "a few days" has a length for its role alone
        self.is_limit = span.low is None and span.high is not None
        self.is_hot = len(spans) > 1 and any(map(self._is_beside, filter(is_hot, self.around)))

        # Token indexes: of its "about", of its "another", and of what follows its "more" or "or so".
        self.about, self.start, self.after = span.start, span.start, span.end
        self.precedes = False  # "before serving"
        before, after = _neighbours(s.language)
        self.has_neighbour = s.words[span.end] in after or before.before(s.words, span.start) is not None
        if self.has_neighbour:
            self.about = s.back("about", span.start)
            padded = s.back("padding", self.about)
            self.start = s.back("about", padded) if padded < span.start else padded
            end = s.skip("or_so", s.skip("padding", span.end))
            self.after = end + (s.words[end] in ("-", ")"))
            self.precedes = s.starts("before", self.after)

        self.earlier, later = clauses_before(s, span), clauses_after(s, span)
        self.own = _NONE.union(*self.earlier[0].cues, *later[0].cues)  # the tags of its own clause
        self.later = [Clause([])] if self.precedes and not s.language.verb_last else later  # those verbs come later
        # The governing clause: its cues, all their tags, its nearest verb, and the doubt that it is the right one.
        self.cues, self.clause, self.clause_doubt, self.is_stirred = self._governing()
        self.verbs = list(filterfalse(VERBS.isdisjoint, self.cues))
        self.verb = self.verbs[0] if self.verbs else _NONE

    @property
    def ends(self) -> Tags:
        """The tags of every "until golden" and "while it cools"."""
        ends = _NONE
        for clause in self.earlier + self.later[:3]:
            if clause.subordinate:
                ends = ends.union(*clause.cues)
        return ends

    def _is_beside(self, other: Span) -> bool:
        start, end = min(other.end, self.span.end), max(other.start, self.span.start)
        return end - start < 12 and all(map(_BREAKS.isdisjoint, self.s.cues_after(start, end - start)))

    def _governing(self) -> tuple[list[Tags], Tags, int, bool]:
        """The likeliest clause that says anything. A "stirring" only goes with another verb, and is passed over."""
        first = self.earlier[0]
        is_plain = first.cues and not (first.subordinate or self.precedes or self.s.language.verb_last)
        if is_plain and not self.own.isdisjoint(VERBS) and not self._is_second():  # a short cut for "bake 20 minutes"
            return first.cues + self.later[0].cues, self.own, SURE, False
        is_stirred = False
        for cues, doubt in self._candidates():
            if not cues:
                continue
            tags = _NONE.union(*cues)
            if not tags.isdisjoint(_TELLING) or ("mix" in tags and "stirring" not in tags):
                return cues, tags, doubt, is_stirred
            is_stirred = is_stirred or "mix" in tags
        return [], _NONE, GUESS, is_stirred

    def _is_second(self) -> bool:
        return self._last_time is not None and self._is_beside(self._last_time)

    def _candidates(self) -> Iterator[tuple[list[Tags], int]]:
        """The cues of each clause that may govern the time, the likeliest first, with the doubt in that."""
        s, earlier, later = self.s, self.earlier, self.later
        own = [] if earlier[0].subordinate else earlier[0].cues
        is_second = self._is_second()
        if s.language.verb_last:
            yield later[0].cues + own, LIKELY if is_second else SURE
            if not own:
                yield from ((clause.cues, LIKELY) for clause in later[1:2] if not clause.subordinate)
        else:
            yield own + later[0].cues, SURE if own and not is_second else LIKELY
        is_tail = earlier[0].subordinate or s.words[s.back("during", self.start) - 1] in (",", "(")
        is_tail = is_tail and not s.language.verb_last and (self._last_time is None or self._last_time.role == "timing")
        for clause in earlier[1:]:
            if not clause.subordinate:
                yield clause.cues, SURE if is_tail else LIKELY
                is_tail = is_tail and not any("move" in tags for tags in clause.cues)
        if s.language.verb_last:
            yield from ((clause.cues, GUESS) for clause in later[1:] if not clause.subordinate)

    # The words beside it

    def near(self, tag: str, before: int, after: int = 0) -> bool:
        return self.s.near(tag, self.span, before, after)

    def follows(self, key: str) -> bool:
        """Whether a phrase of that list stands before it, or before its "about" or "another"."""
        s, start = self.s, self.span.start
        return s.follows(key, start) or (
            self.start < start and (s.follows(key, self.start) or s.follows(key, self.about))
        )

    def holds(self, key: str) -> bool:
        return (
            not self.s.language.grammar[key].by_first.keys().isdisjoint(self.s.words[self.span.start : self.span.end])
        )

    def is_optional(self) -> bool:
        return self.near("can", 16, 4)

    def is_listed_after(self, role: str) -> bool:
        """Whether the time before leaves its unit to this one, as in "after 45 and 90 minutes"."""
        s, first = self.s, self.previous[-1]
        is_next = self.span.start in (s.skip("and", first.end), first.end + 1)
        return first.role == role and s.words[first.end - 1].isdigit() and is_next

    def lead(self) -> Tags:
        """What is done at a time that stands "before" something."""
        return _NONE.union(*self.earlier[0].cues, *(self.later[0].cues if self.s.language.verb_last else []))

    def is_after_sign(self) -> bool:
        """As in "cook until tender, about a minute before adding the garlic"."""
        is_aside = not self.lead() and self.s.words[self.start - 1] == ","
        return is_aside and any(clause.subordinate for clause in self.earlier[1:2])

    def may_be_point(self) -> bool:
        """Whether "20 minutes before serving" may say when, rather than for how long."""
        is_length = self.s.follows("during", self.start) or (self.earlier[0].subordinate and self.earlier[0].cues)
        return not is_length and not self.is_after_sign()

    def has_lasting_verb(self) -> bool:
        """As in "chill 2 hours before serving", but not "take it out 2 hours before serving"."""
        tags = self.lead()
        return "let" in tags or (tags.isdisjoint(("move", "make", "preheat")) and not tags.isdisjoint(VERBS))

    def _guessed_seconds(self) -> float:
        unit = None if self.span.unit else self.s.language.units.before(self.s.words, self.span.end)
        return 2 * SECONDS[unit[1].name] if unit else 8 * HOUR

    # Whether the heat is on

    def follows_heat(self) -> bool:
        return any(map(is_hot, self.previous))

    def names_heat(self) -> bool:
        tags = (*HEAT, "pan", "frying", "bake", "cooked")
        return any(map(is_hot, self.around)) or any(self.near(tag, 20, 10) for tag in tags)

    def has_own_setting(self) -> bool:
        """Whether a food processor's temperature is nearer to this time than to any other."""
        times = [other for other in self.around if other.kind == "duration"]
        return any(
            min(times, key=lambda time: max(time.start - heat.end, heat.start - time.end)) is self.span
            for heat in self.around
            if heat.role == "appliance" and heat.keep and not heat.level
        )

    def is_taken_off(self) -> bool:
        """Whether the nearest word about the heat says that it is off."""
        return "off" in next((tags for tags in self.cues if "off" in tags or not tags.isdisjoint(HEAT)), _NONE)

    def is_over_flame(self) -> bool:
        flames = (heat for heat in self.around if heat.role == "stovetop" and heat.level and heat.keep)
        return any(0 <= flame.start - self.span.end <= 2 for flame in flames)

    def is_left_on(self) -> bool:
        """Whether a burner, a grill or an appliance was set just before, and nothing has left it since."""
        heat = self.previous[-1] if self.previous else None
        if heat is None or heat.role not in ("stovetop", "grill", "appliance") or not is_hot(heat):
            return False
        between = self._since(heat)
        is_poured_out = heat.role == "stovetop" and "move" in between
        return not is_poured_out and between.isdisjoint(("off", "until", "bowl", "cold"))

    def goes_on(self) -> bool:
        """Whether leaving it is more of the cooking before."""
        s, span = self.s, self.span
        last = next((other for other in reversed(self.previous) if other.keep), None)
        if last is None or not HEAT_OFF.isdisjoint(self.clause | self._since(last)):
            return False
        if last.kind == "duration":
            is_more = s.follows("again", self.about) or s.starts("padding", span.end)
            return is_more and last.role == "cook" and not s.near("passing", last, 8, 4)  # a microwave stops by itself
        is_oil = last.role == "liquid" and not last.level and s.near("oil", last, 6, 2)
        return self.is_left_on() or (is_hot(last) and is_oil and "move" not in self._since(last))

    def stays_on_heat(self) -> bool:
        """Whether a thing that is left, held or let stand is on the heat meanwhile."""
        clause = self.clause
        if not clause.isdisjoint(("off", "cold", "place", "bowl")) or self.near("residual", 20, 8):
            return False
        if self.is_hot or (not clause.isdisjoint(HEAT) and "bubbling" not in clause):
            return True
        if any(span.level == "room" for span in self.previous):
            return False
        heat = next((span for span in reversed(self.previous) if _is_burner(span)), None)
        between = self._since(heat) if heat else _NONE.union(*self.s.cues_before(self.span.start, 25))
        if not between.isdisjoint(("off", "until", "bowl", "cold")):
            return False
        if heat:
            return heat is self.previous[-1] or ("let" not in clause and "stay" not in clause)
        return "cook" not in between and "bubbling" not in between and not between.isdisjoint(HEAT)

    def is_in_water(self) -> bool:
        s, span = self.s, self.span
        if "liquid" not in self.own or self.own & {"oil", "solid_fat"} or any(map(is_hot, self.around)):
            return False
        places = range(max(span.start - 7, 0), min(span.end + 2, s.size))
        return any(s.starts("inside", i) and any("liquid" in tags for tags in s.cues_after(i, 4)) for i in places)

    def _since(self, other: Span) -> Tags:
        return _NONE.union(*self.s.cues_before(self.span.start, self.span.start - other.end))

    # What was done before

    def was_heat_on(self) -> bool | None:
        """None where nothing tells."""
        for tags in self._history():
            if not tags.isdisjoint(HEAT_OFF) and "idle" not in tags:
                return False
            if not tags.isdisjoint(_HEAT_ON):
                return True
        return None

    @cached_property
    def last_deed(self) -> Tags:
        return next((tags for tags in self._history() if not tags.isdisjoint(_DEEDS)), _NONE)

    def _history(self) -> Iterator[Tags]:
        """The latest first. Preheating an oven changes nothing for the food."""
        for clause in self.earlier:
            yield from () if clause.subordinate else clause.cues
        for sentence in self.recipe.earlier(self.index):
            if not _NONE.union(*sentence.tags) >= {"preheat", "oven"}:
                for clause in clauses_before(sentence, Span(sentence.size, sentence.size, "")):
                    yield from () if clause.subordinate else clause.cues


class Judged:
    """A time with the verdict on it so far."""

    __slots__ = ("doubt", "role", "time")

    def __init__(self, time: Time, role: str, doubt: int) -> None:
        self.time, self.role, self.doubt = time, role, doubt

    def is_heated(self) -> bool:
        t = self.time
        is_cooking = self.role == "cook" and ((t.verb and self.doubt < GUESS) or t.is_left_on())
        return is_cooking or t.is_hot or not t.own.isdisjoint(HEAT)

    def is_parked(self) -> bool:
        """Whether it only sits there, and does not rise, soak or marinate."""
        verb = self.time.verb
        return "chill" in verb or "stay" in verb or "wait" not in verb

    def is_put_away(self) -> bool:
        t = self.time
        is_cold = "chill" in t.verb or t.near("cold", 12, 8)
        is_put = "chill" in t.verb or "move" in t.own or "let" in t.own
        return t.near("store", 25, 12) or (is_cold and (not is_put or t.rough_seconds > 7 * DAY))


def _is_burner(span: Span) -> bool:
    """Whether the heat stays on, which it does not for water that was only poured over."""
    return is_hot(span) and (span.role != "liquid" or span.level == "simmer")


def is_hot(span: Span) -> bool:
    if span.kind != "temperature" or not span.keep or span.role in ("ambient", "food"):
        return False
    if span.level:
        return not span.describes
    if span.unit in ("gas_mark", "thermostat"):
        return True
    return (span.low or span.high or 0) > (120 if span.unit == "fahrenheit" else 36 if span.role == "appliance" else 49)

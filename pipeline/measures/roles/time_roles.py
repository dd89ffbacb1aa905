"""Say what a time is spent on: by the words beside it, then by its verb, then by whether the heat is on."""

from collections.abc import Iterator

from pipeline.measures.durations import SECONDS
from pipeline.measures.languages.wordlists import Tags
from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.clauses import Clause, clauses_after, clauses_before
from pipeline.measures.roles.programmes import beside, has_speed, is_separated
from pipeline.measures.sentences import GUESS, LIKELY, SURE, Sentence, Span

_VERBS = frozenset({"cook", "wait", "prep", "store"})
_HEAT = frozenset({"flame", "oven", "grill", "appliance"})
_HEAT_ON = frozenset({"cook", "flame", "pan", "cooked"})
_HEAT_OFF = frozenset({"off", "bowl", "wait", "cold", "prep", "mixer"})
_NONE: Tags = frozenset()
_NEAR = 12  # tokens between a time and the verb of its clause
_HOUR, _DAY = SECONDS["hour"], SECONDS["day"]


def time_role(recipe: Recipe, index: int, s: Sentence, spans: list[Span], n: int) -> tuple[str, int]:
    """The role of the nth span of a sentence, and the doubt in it. The temperatures have theirs already."""
    return _Time(recipe, index, s, spans, n).role()


class _Time:
    def __init__(self, recipe: Recipe, index: int, s: Sentence, spans: list[Span], n: int) -> None:
        self.recipe, self.index, self.s = recipe, index, s
        self.span = span = spans[n]
        self.previous = spans[max(n - 3, 0) : n]
        self.seconds = (span.high or span.low or 0) * SECONDS[span.unit] if span.unit else 0
        self.earlier, self.later = clauses_before(s, span), clauses_after(s, span)
        self.own = _NONE.union(*self.earlier[0].cues, *self.later[0].cues)
        self.around = around = spans[max(n - 2, 0) : n + 3]
        self.is_hot = len(around) > 1 and any(map(self._is_beside, filter(_is_hot, around)))
        self.about = s.back("about", span.start)
        padded = s.back("padding", self.about)
        self.start = s.back("about", padded) if padded < span.start else padded

    def _is_beside(self, heat: Span) -> bool:
        start, end = min(heat.end, self.span.end), max(heat.start, self.span.start)
        between = self.s.cues_after(start, end - start)
        return end - start < 12 and all(tags.isdisjoint(("and", "then", "stop")) for tags in between)

    def role(self) -> tuple[str, int]:
        if marked := self._by_neighbours():
            return marked
        if self.recipe.names_speed and (programmed := self._by_programme()):
            return programmed, SURE
        role, doubt, verb = self._by_verb()
        if role == "cook" and "acid" in self.own and not self._names_heat():
            return "wait", GUESS
        if self.span.per == "side" and role != "cook" and self.own.isdisjoint(("wait", "prep")):
            return "cook", LIKELY
        if doubt == SURE and self.span.start > _NEAR and self._is_verb_far(role):
            doubt = LIKELY
        role, doubt = self._kept_or_left(role, doubt, verb)
        return role, max(doubt, LIKELY) if "misleading" in verb or ("can" in self.own and role != "storage") else doubt

    def _names_heat(self) -> bool:
        tags = (*_HEAT, "pan", "frying", "bake", "cooked")
        return any(map(_is_hot, self.around)) or any(self.s.near(tag, self.span, 20, 10) for tag in tags)

    def _is_verb_far(self, role: str) -> bool:
        """A long way from its verb, a time may belong to another that no list knows."""
        reach = _NEAR if role in self.own else 20
        return not self.s.near(role, self.span, reach, 8)

    def _by_programme(self) -> str | None:
        """A food processor cooks where a temperature is set, and otherwise only mixes."""
        s, span = self.s, self.span
        if not has_speed(s, span):
            return None
        times = [other for other in self.around if other.kind == "duration"]
        for heat in self.around:
            is_set = heat.role == "appliance" and heat.keep and not heat.level
            if is_set and min(times, key=lambda time: max(time.start - heat.end, heat.start - time.end)) is span:
                return "cook"
        if beside(s, span, "steam_setting"):
            return "cook"
        is_other = self.is_hot or not self.own.isdisjoint(
            ("cook", "wait", "oven", "pan", "flame")
        )  # a hob has steps too
        return "prep" if is_separated(s, span) or not is_other else None

    def _can(self) -> bool:
        return self.s.near("can", self.span, 16, 4)

    def _by_neighbours(self) -> tuple[str, int] | None:
        """For "every 5 minutes", "2 days ahead" and "an hour before serving"."""
        s, span, own = self.s, self.span, self.own
        after = s.skip("or_so", s.skip("padding", span.end))
        after += s.words[after] in ("-", ")")
        if s.starts("timing_after", after):
            is_made_early = (self.seconds >= _HOUR and ("make" in own or self._can())) or (
                "make" in own and not span.unit
            )
            return ("storage", GUESS) if is_made_early else ("timing", LIKELY)
        for at in {self.start, self.about, span.start}:
            if s.follows("timing_before", at) and not s.near("store", span, 3):  # but "it will last 3 days"
                return "timing", SURE if s.follows("every", at) else LIKELY
        if self.previous and self.previous[-1].role == "timing" and _is_listed(s, self.previous[-1], span):
            return "timing", LIKELY
        if not s.language.grammar["timing_within"].by_first.keys().isdisjoint(s.words[span.start : span.end]):
            return "timing", LIKELY
        if s.starts("ahead", after) or s.follows("ahead_before", self.start):
            if "make" in own or "store" in own or self._can() or (span.low is None and span.high is not None):
                return "storage", SURE
            if "wait" in own and self.seconds >= _HOUR:
                return "wait", GUESS
            return "timing" if span.unit and self.seconds < 4 * _HOUR else "storage", GUESS
        if not s.starts("before", after):
            return None
        cues = self.earlier[0].cues + (self.later[0].cues if s.language.verb_last else [])
        self.later = [Clause()] if not s.language.verb_last else self.later
        if s.follows("during", self.start) or (self.earlier[0].subordinate and self.earlier[0].cues):
            return None
        if not cues and s.words[self.start - 1] == "," and any(clause.subordinate for clause in self.earlier[1:2]):
            span.doubted(GUESS)  # "cook until tender, about a minute before adding the garlic"
            return None
        tags = _NONE.union(*cues)
        if self._can() and "let" not in tags and "move" not in tags and self.seconds >= _DAY:
            return "storage", GUESS
        if "let" in tags or ("move" not in tags and "make" not in tags and "preheat" not in tags and tags & _VERBS):
            span.doubted(LIKELY)
            return None
        if "move" not in tags and ("make" in tags or self._can()) and (self.seconds >= _HOUR or not span.unit):
            return "storage", GUESS
        return "storage" if span.low is None and span.high and "move" not in tags else "timing", GUESS

    def _kept_or_left(self, role: str, doubt: int, verb: Tags) -> tuple[str, int]:
        """Tell `storage` from `wait`, which share their verbs, and doubt a time that is odd for its role."""
        s, span, seconds = self.s, self.span, self.seconds
        if role == "cook" and span.low and seconds <= 3 * _HOUR:
            return role, doubt
        unit = None if span.unit else s.language.units.before(s.words, span.end)
        seconds = seconds or (2 * SECONDS[unit[1].name] if unit else 8 * _HOUR)  # a guess for the role alone
        is_limit, is_long = span.low is None and span.high is not None, seconds >= _DAY
        if role == "storage":
            is_least = span.high is None and span.low is not None  # "store in the fridge for at least 6 hours"
            if ("keep" in verb or is_least) and not is_limit and seconds < 2 * _DAY and not self._can():
                return "wait", GUESS
            return "storage", SURE if is_limit and is_long else LIKELY
        has_verb = not verb.isdisjoint(_VERBS) and doubt < GUESS
        is_heated = (has_verb and role == "cook") or self.is_hot or not self.own.isdisjoint(_HEAT)
        is_heated = is_heated or (role == "cook" and self._is_left_on())
        if role != "wait" and not is_heated and seconds > (_HOUR if role == "prep" else 3 * _HOUR):
            role, doubt, verb = "wait", GUESS, _NONE
        if role != "wait":
            return role, max(doubt, LIKELY) if is_limit or seconds > (1200 if role == "prep" else 12 * _HOUR) else doubt
        is_parked = "chill" in verb or "stay" in verb or "wait" not in verb  # not rising, soaking or marinating
        if is_limit and (is_parked or "can" in self.own) and seconds >= _HOUR:
            return "storage", LIKELY if is_long else GUESS
        if is_parked and seconds >= 4 * _HOUR and self._can():
            return "storage", GUESS
        if is_parked and seconds >= 2 * _DAY and not (span.high is None and span.low):
            is_cold = "chill" in verb or s.near("cold", span, 12, 8)
            is_put = "chill" in verb or "move" in self.own or "let" in self.own
            is_stored = s.near("store", span, 25, 12) or (is_cold and (not is_put or seconds > 7 * _DAY))
            return "storage" if is_stored else "wait", GUESS
        return role, max(doubt, LIKELY) if is_limit or is_long else doubt

    def _candidates(self) -> Iterator[tuple[list[Tags], int]]:
        """The cues of each clause that may govern the time, the likeliest first, with the doubt in that."""
        s, earlier, later = self.s, self.earlier, self.later
        own = [] if earlier[0].subordinate else earlier[0].cues
        times = [span for span in self.previous if span.kind == "duration"]
        is_second = bool(times) and self._is_beside(times[-1])
        if s.language.verb_last:
            yield later[0].cues + own, LIKELY if is_second else SURE
            if not own:
                yield from ((clause.cues, LIKELY) for clause in later[1:2] if not clause.subordinate)
        else:
            yield own + later[0].cues, SURE if own and not is_second else LIKELY
        is_tail = earlier[0].subordinate or s.words[s.back("during", self.start) - 1] in (",", "(")
        is_tail = is_tail and not s.language.verb_last
        is_tail = is_tail and not (times and times[-1].role != "timing")
        for clause in earlier[1:]:
            if not clause.subordinate:
                yield clause.cues, SURE if is_tail else LIKELY
                is_tail = is_tail and not any("move" in tags for tags in clause.cues)
        if s.language.verb_last:
            yield from ((clause.cues, GUESS) for clause in later[1:] if not clause.subordinate)

    def _by_verb(self) -> tuple[str, int, Tags]:
        ends = _NONE.union(*[tags for c in self.earlier + self.later[:3] if c.subordinate for tags in c.cues])
        stirred = False
        for cues, doubt in self._candidates():
            if not cues:
                continue
            clause = _NONE.union(*cues)
            if verbs := [tags for tags in cues if not tags.isdisjoint(_VERBS)]:
                role = self._verb_role(verbs[0], clause, ends)
                is_odd = self.is_hot or "cooked" in ends if role != "cook" else not clause.isdisjoint(_HEAT_OFF)
                is_odd = (
                    is_odd
                    or (role == "wait" and not clause.isdisjoint(_HEAT))
                    or (role != "prep" and "mixer" in clause)
                )
                if (
                    is_odd
                    or (role != "cook" and any(map(_is_hot, self.previous)))
                    or "no" in clause
                    or (role == "wait" and "mix" in clause)
                    or (role != "cook" and "cook" in ends)
                    or self._is_open_to_heat(role, verbs[0], clause)
                    or role not in frozenset.intersection(*verbs)
                ):
                    doubt = max(doubt, LIKELY)
                return role, doubt, verbs[0]
            if ("cold" in clause and "off" not in clause) or "place" in clause:
                return "wait", LIKELY, clause
            if "mix" in clause and "stirring" not in clause:
                return *self._stirred(clause, ends), clause
            if "mixer" in clause or "speed" in clause:
                return "cook" if self.is_hot else "prep", LIKELY, clause
            if "off" in next((tags for tags in cues if "off" in tags or not tags.isdisjoint(_HEAT)), _NONE):
                return "prep" if stirred or "mix" in clause else "wait", GUESS, clause
            if not clause.isdisjoint(_HEAT) or "cooked" in clause or (self.is_hot and "let" in clause):
                return "cook", LIKELY, clause
            if "let" in clause:
                is_cooking = "cooked" in ends or self._stays_on_heat(clause) or self._goes_on(clause)
                return "cook" if is_cooking else "wait", GUESS, clause
            stirred = stirred or "mix" in clause
        if self.is_hot or "cooked" in ends or "cook" in ends:
            return "cook", LIKELY, _NONE
        if stirred or "whipped" in ends:
            return *self._stirred(_NONE, ends), _NONE
        if "wait" in ends or "rested" in ends:
            return "wait", GUESS, _NONE
        return self._by_earlier_sentence(), GUESS, _NONE

    def _is_open_to_heat(self, role: str, verb: Tags, clause: Tags) -> bool:
        """Whether the verb leaves it open if the heat is on, or an earlier clause speaks against it."""
        if role == "cook":
            return "let" in clause and self.s.near("off", self.span, 16)
        if "idle" in verb:
            return len(self.earlier) > 1 or self._is_heat_on()
        return "stay" in verb and "let" not in clause

    def _verb_role(self, verb: Tags, clause: Tags, ends: Tags) -> str:
        if "store" in verb:
            if self.span.low and self.seconds <= _HOUR and clause.isdisjoint(_HEAT_OFF) and self._is_left_on():
                return "cook"  # "lower the flame and keep for 12 minutes"
            is_held = "keep" in verb and (self._stays_on_heat(clause) or any(map(_is_hot, self.previous)))
            return "cook" if is_held or self.is_hot else "storage"
        if "cook" in verb:
            return "wait" if "residual" in clause or ("misleading" in verb and clause & _HEAT_OFF) else "cook"
        if "prep" in verb:
            return "cook" if (self.is_hot or "flame" in clause) and "off" not in clause else "prep"
        if "idle" in verb and clause.isdisjoint(("off", "cold", "residual")) and "rested" not in ends:
            is_cooking = self.is_hot or self._is_left_on() or ("cooked" in ends and self._is_heat_on())
            return "cook" if is_cooking else "wait"
        if "stay" in verb:
            return "cook" if self._stays_on_heat(clause) else "wait"
        if not self.is_hot or self.seconds > 3 * _HOUR:
            return "wait"
        return "cook" if "appliance" in clause or self._is_over_flame() else "wait"  # thawing in a microwave

    def _is_over_flame(self) -> bool:
        """As in "let it swell 10 minutes over low heat"."""
        flames = (heat for heat in self.around if heat.role == "stovetop" and heat.level and heat.keep)
        return any(0 <= flame.start - self.span.end <= 2 for flame in flames)

    def _is_left_on(self) -> bool:
        """Whether a burner, a grill or an appliance was set just before, and nothing has left it since."""
        heat = self.previous[-1] if self.previous else None
        if heat is None or heat.role not in ("stovetop", "grill", "appliance") or not _is_hot(heat):
            return False
        between = _NONE.union(*self.s.cues_before(self.span.start, self.span.start - heat.end))
        is_poured_out = heat.role == "stovetop" and "move" in between
        return not is_poured_out and between.isdisjoint(("off", "until", "bowl", "cold"))

    def _goes_on(self, clause: Tags) -> bool:
        """Whether leaving it is more of the cooking before: "turn it and give it 3 minutes more"."""
        s, span = self.s, self.span
        last = next((other for other in reversed(self.previous) if other.keep), None)
        if last is None or not clause.isdisjoint(_HEAT_OFF):
            return False
        between = _NONE.union(*s.cues_before(span.start, span.start - last.end))
        if not between.isdisjoint(_HEAT_OFF):
            return False
        if last.kind == "duration":
            is_more = s.follows("again", self.about) or s.starts("padding", span.end)
            return is_more and last.role == "cook" and not s.near("passing", last, 8, 4)  # a microwave stops by itself
        is_oil = last.role == "liquid" and not last.level and s.near("oil", last, 6, 2)
        return self._is_left_on() or (_is_hot(last) and is_oil and "move" not in between)

    def _stays_on_heat(self, clause: Tags) -> bool:
        """Whether a thing that is left, held or let stand is on the heat meanwhile."""
        if not clause.isdisjoint(("off", "cold", "place", "bowl")) or self.s.near("residual", self.span, 20, 8):
            return False
        if self.is_hot or (not clause.isdisjoint(_HEAT) and "bubbling" not in clause):
            return True
        if any(span.level == "room" for span in self.previous):
            return False
        heat = next((span for span in reversed(self.previous) if _is_burner(span)), None)
        between = _NONE.union(*self.s.cues_before(self.span.start, self.span.start - heat.end if heat else 25))
        if not between.isdisjoint(("off", "until", "bowl", "cold")):
            return False
        if heat:
            return heat is self.previous[-1] or ("let" not in clause and "stay" not in clause)
        return "cook" not in between and "bubbling" not in between and not between.isdisjoint(_HEAT)

    def _stirred(self, clause: Tags, ends: Tags) -> tuple[str, int]:
        """Stirring is `cook` on the heat and `prep` off it."""
        is_speed = any(span.level and not span.keep and span.role != "liquid" for span in self.previous)
        if "off" in clause or ((is_speed or "mixer" in clause or "speed" in clause) and not self.is_hot):
            return "prep", SURE
        if "rested" in ends and "cooked" not in ends and not self.is_hot:  # "whisk until cold"
            return "prep", GUESS
        if self.is_hot or "cooked" in ends or "cook" in ends or not clause.isdisjoint(_HEAT):
            return "cook", LIKELY
        if "probe" in ends and "wait" not in ends and any(map(_is_hot, self.previous[-1:])):
            return "cook", GUESS  # "whisk until it registers 70°C"
        if "whipped" in ends or "whipped" in clause:
            return "prep", LIKELY
        is_long = self.seconds > 900  # hardly anything cold is stirred for longer
        return "cook" if self._is_heat_on(if_untold=is_long) else "prep", GUESS

    def _history(self) -> Iterator[Tags]:
        """What was done before, the latest first. Preheating an oven changes nothing for the food."""
        for clause in self.earlier:
            yield from () if clause.subordinate else clause.cues
        for sentence in self.recipe.earlier(self.index):
            if not any("preheat" in tags for tags in sentence.tags) or not any(
                "oven" in tags for tags in sentence.tags
            ):
                for clause in clauses_before(sentence, Span(sentence.size, sentence.size, "")):
                    yield from () if clause.subordinate else clause.cues

    def _is_heat_on(self, if_untold: bool = False) -> bool:
        for tags in self._history():
            if not tags.isdisjoint(_HEAT_OFF) and "idle" not in tags:
                return False
            if not tags.isdisjoint(_HEAT_ON):
                return True
        return if_untold

    def _by_earlier_sentence(self) -> str:
        """For a time with no verb of its own: "this takes about 5 minutes"."""
        for tags in self._history():
            if "cook" in tags or not tags.isdisjoint(_HEAT):
                break
            if "prep" in tags or "mixer" in tags:
                return "prep"
            if not tags.isdisjoint(("wait", "store", "cold", "off")):
                return "wait"
            if "mix" in tags:
                return "cook" if self._is_heat_on() else "prep" if self.seconds <= 600 else "wait"
        else:
            return "cook" if "pan" in self.own or (self.seconds < 2 * _HOUR and not self._is_soaked()) else "wait"
        return "cook"

    def _is_soaked(self) -> bool:
        """As in "put the skewers in water for 30 minutes"."""
        s, span = self.s, self.span
        if "liquid" not in self.own or self.own & {"oil", "solid_fat"} or any(map(_is_hot, self.around)):
            return False
        places = range(max(span.start - 7, 0), min(span.end + 2, s.size))
        return any(s.starts("inside", i) and any("liquid" in tags for tags in s.cues_after(i, 4)) for i in places)


def _is_listed(s: Sentence, first: Span, second: Span) -> bool:
    """Whether the first leaves its unit to the second, as in "after 45 and 90 minutes"."""
    return s.words[first.end - 1].isdigit() and second.start in (s.skip("and", first.end), first.end + 1)


def _is_burner(span: Span) -> bool:
    """Whether the heat stays on, which it does not for water that was only poured over."""
    return _is_hot(span) and (span.role != "liquid" or span.level == "simmer")


def _is_hot(span: Span) -> bool:
    if span.kind != "temperature" or not span.keep or span.role in ("ambient", "food"):
        return False
    if span.level:
        return not span.describes
    if span.unit in ("gas_mark", "thermostat"):
        return True
    return (span.low or span.high or 0) > (120 if span.unit == "fahrenheit" else 36 if span.role == "appliance" else 49)

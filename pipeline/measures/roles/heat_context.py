"""What the rules may ask about a temperature: the things that are named near it, and which of them fit its figure."""

from collections.abc import Iterator
from functools import cache, cached_property

from pipeline.measures.languages.wordlists import Tags
from pipeline.measures.recipe import Recipe
from pipeline.measures.roles.programmes import SEPARATORS, has_speed, is_separated
from pipeline.measures.scales import to_celsius
from pipeline.measures.sentences import Sentence, Span

_DEVICES = {"appliance": "appliance", "grill": "grill", "oven": "oven", "pan": "stovetop"}
_HOLDERS = _DEVICES | {"liquid": "liquid", "cold": "ambient", "place": "ambient", "meat": "food", "bake": "oven"}
_NONE: Tags = frozenset()
# Degrees Celsius that each can have. A cue for a role that the figure does not fit is passed over.
_PLAUSIBLE = {
    "oven": (25, 600),
    "grill": (10, 900),
    "appliance": (25, 300),
    "stovetop": (90, 350),
    "liquid": (-5, 215),
    "food": (-25, 102),
    "ambient": (-80, 46),
}


@cache
def _device(tags: Tags) -> str:
    """Empty where the cue names none."""
    return next((role for tag, role in _DEVICES.items() if tag in tags), "")


@cache
def _holders(tags: Tags) -> tuple[str, ...]:
    return tuple(role for tag, role in _HOLDERS.items() if tag in tags)


def _clause_length(cues: list[Tags]) -> int:
    for n, tags in enumerate(cues):
        if "stop" in tags or "and" in tags or "then" in tags:
            return n
    return len(cues)


class _Heat:
    def __init__(self, recipe: Recipe, index: int, s: Sentence, span: Span) -> None:
        self.recipe, self.index, self.s, self.span = recipe, index, s, span
        self._tags = _NONE.union(*s.tags)  # most questions are about a tag that the sentence lacks

    def near(self, tag: str, before: int, after: int = 0) -> bool:
        return tag in self._tags and self.s.near(tag, self.span, before, after)

    def _nearest(self) -> list[Tags]:
        """The sentence's cues: the span's own, the noun just after it, those before it, then the rest."""
        s, span = self.s, self.span
        before, after = s.cues_before(span.start), s.cues_after(span.end + 1)
        ends = _clause_length(before), _clause_length(after)
        own = s.cues_after(span.start, span.end - span.start + 1)
        return own + before[: ends[0]] + after[: ends[1]] + before[ends[0] :] + after[ends[1] :]

    def _earlier(self) -> Iterator[Tags]:
        """The cues of the sentences before, the latest first."""
        for sentence in self.recipe.earlier(self.index):
            yield from sentence.cues_before(sentence.size)


class Level(_Heat):
    """A heat in words: "medium-high", "a slow oven"."""

    def __init__(self, recipe: Recipe, index: int, s: Sentence, span: Span) -> None:
        super().__init__(recipe, index, s, span)
        self.own_device = ""  # as in "a slow oven"
        for tags in s.cues_after(span.start, span.end - span.start):
            if "oven" in tags or "grill" in tags:
                self.own_device = _device(tags)
                break
        self.says_heat = s.follows("heat", span.end) or s.starts("heat", span.start)
        self.device = self._nearest_device()

    @property
    def rivals(self) -> Tags:
        """The devices besides a burner that have levels, and that the recipe names."""
        return self.recipe.tags & {"grill", "appliance"}

    @property
    def is_over(self) -> bool:
        """Nothing is cooked over a slow cooker."""
        return self.s.follows("over", self.span.start)

    @property
    def is_flame(self) -> bool:
        s = self.s
        return (
            self.says_heat or self.is_over or s.follows("heat", s.back("level_padding", s.back("on", self.span.start)))
        )

    @cached_property
    def is_slow(self) -> bool:
        """A slow cooker goes unnamed in "on low for 8 hours"."""
        s, span = self.s, self.span
        if self.is_over or (self.is_flame and "appliance" not in self.rivals):
            return False
        for i in range(max(span.start - 4, 1), min(span.end + 7, s.size)):
            unit = s.language.units.at(s.words, i)
            if unit and unit[1].name == "hour" and s.words[i - 1].isdigit() and s.words[i - 1] not in ("1", "2"):
                return True
        return False

    def _nearest_device(self) -> str:
        """The nearest in the sentence. Empty where there is none."""
        named = set(filter(None, map(_device, self.s.cues_after(self.span.start - 60, 120))))
        if named <= {"stovetop"}:  # most name a pan or nothing
            return "stovetop" if named else ""
        for device in filter(None, map(_device, self._nearest())):
            if device == "appliance" and self.is_over and not self.near("appliance", 3):
                continue
            if device != "oven" or not self.is_flame or self.near("oven", 5, 3):
                return device
        return ""

    @cached_property
    def earlier_device(self) -> str:
        """The last with levels that the sentences before name. Empty where there is none."""
        for tags in self._earlier():
            device = "stovetop" if "bubbling" in tags and "appliance" not in self.rivals else _device(tags)
            is_unfit = (self.is_flame and "passing" in tags) or (self.is_over and device == "appliance")
            if device not in ("", "oven") and not is_unfit:
                return device
        return ""


class Degrees(_Heat):
    """A heat with a figure."""

    @property
    def value(self) -> float:
        return self.span.low if self.span.low is not None else self.span.high or 0

    @cached_property
    def heats(self) -> list[float]:
        """In Celsius, by each scale that it may be in."""
        scales = [self.span.unit] if self.span.unit else {"celsius", self.s.language.scale}
        return sorted(to_celsius(self.value, scale) for scale in scales)

    @property
    def heat(self) -> float:
        return self.heats[0]

    @cached_property
    def fits(self) -> set[str]:
        return {role for role, (least, most) in _PLAUSIBLE.items() for heat in self.heats if least <= heat <= most}

    @cached_property
    def cues(self) -> list[Tags]:
        return self._nearest()

    @cached_property
    def named(self) -> list[str]:
        """The roles that the sentence names and the figure fits, the nearest first."""
        return [role for tags in self.cues for role in _holders(tags) if role in self.fits]

    @property
    def nearest(self) -> str:
        return self.named[0] if self.named else ""

    @cached_property
    def likely(self) -> list[str]:
        """Those of `named` that the figure is likely to describe."""
        roles, is_hot = self.named, self.heat > 125
        if is_hot and not self.names("oil") and not self.names("syrup"):
            roles = [role for role in roles if role != "liquid"]
        if roles[:1] == ["stovetop"]:  # a pan is rarely what a figure describes
            in_pan = ["liquid"] if not is_hot else roles if self.near("pan", 4) else []
            roles = [role for role in roles if role != "stovetop"] or in_pan
        if roles[:1] == ["food"] and self.is_setting:
            roles = [role for role in roles if role != "food"] or roles
        return roles

    @cached_property
    def is_setting(self) -> bool:
        """Whether something is done at that heat, rather than until it is reached."""
        at = self.s.back("about", self.span.start)
        return self.s.follows("at_setting", at) and not any("until" in tags for tags in self.s.cues_before(at, 6))

    def names(self, tag: str) -> bool:
        return any(tag in tags for tags in self.cues)

    def follows_oven(self) -> bool:
        named = self.s.cues_before(self.span.start, 4)
        return (
            bool(named) and "oven" in named[0] and self.value > (260 if self.s.language.scale == "fahrenheit" else 125)
        )

    def device_after(self) -> str:
        """As in "at 110°C in the oven". Empty where there is none."""
        if not self.s.starts("inside", self.span.end) or not self.is_setting:
            return ""
        device = next(filter(None, map(_device, self.s.cues_after(self.span.end, 3))), "")
        return device if device in ("oven", "appliance") and device in self.fits else ""

    def is_programmed(self) -> bool:
        """Whether a heated food processor is set to it. An oven's dial has numbered steps too."""
        s, span = self.s, self.span
        if not self.recipe.names_speed and not is_separated(s, span):
            return False
        is_baked = self.near("oven", 30, 12) or self.near("bake", 30, 12)
        if s.words[span.end] in SEPARATORS and s.words[span.start - 1] in SEPARATORS:
            return not is_baked or (self.heat <= 160 and has_speed(s, span))
        if is_baked or not 30 <= self.heat <= 200:
            return False
        if "cooker" in self.recipe.tags:
            return is_separated(s, span) or has_speed(s, span)
        return self.heat <= 160 and has_speed(s, span) and not self.near("until", 6)

    def is_of_solid_fat(self) -> bool:
        holder = next((tags for tags in self.cues if not tags.isdisjoint(_HOLDERS)), None)
        is_left = any(self.near(tag, 8, 4) for tag in ("wait", "store", "let"))  # then the figure is the room's
        return holder is not None and "solid_fat" in holder and not is_left

    def has_word(self, key: str, before: int, after: int = 0) -> bool:
        """Whether a phrase of that list starts within so many tokens."""
        last = min(self.span.end + after, self.s.size) if after else self.span.start
        return any(self.s.starts(key, i) for i in range(max(self.span.start - before, 0), last))

    def probed(self, named: list[str]) -> str:
        """A thermometer is in a solid or in a liquid."""
        if "food" not in self.fits:
            return next((role for role in named if role in ("grill", "oven", "liquid")), "liquid")
        if role := next((role for role in named if role in ("food", "liquid")), None):
            return role
        if "oven" in named or "grill" in named:
            return "food"
        last = next((tags for tags in self._earlier() if tags & {"liquid", "meat", "bake", "oven", "grill"}), ())
        return "liquid" if "liquid" in last else "food"

    def last_device(self, bakes: bool) -> str:
        """Where the figure is one to bake at, a food processor, a microwave or a broiler is passed over."""
        unfit, title = frozenset(("cooker", "passing") if bakes else ()), self.recipe.title_tags
        for tags in self._earlier():
            if (device := _device(tags)) not in ("", "stovetop") and unfit.isdisjoint(tags):
                return device
        return "appliance" if "appliance" in title and unfit.isdisjoint(title) else ""

    def other_baker(self) -> str:
        """An air fryer or a grill, where the sentence says "bake" and names no oven. Empty where there is none."""
        if self.names("oven") or self.recipe.tags.isdisjoint(("grill", "appliance")):
            return ""
        if named := next((role for role in self.likely if role in ("appliance", "grill")), ""):
            return named
        return "" if "oven" in self.recipe.tags or (last := self.last_device(bakes=True)) == "oven" else last

    def set_device(self) -> str:
        """The device that a setting is for, where its sentence names none."""
        has_other = not self.recipe.tags.isdisjoint(("grill", "appliance"))
        return (has_other and self.last_device(bakes=self.heat > 140)) or "oven"

    def is_oil_waiting(self) -> bool:
        last = self.recipe.sentence(self.index - 1) if self.index else None
        tags = frozenset().union(*last.cues_before(last.size)) if last else frozenset()
        is_heated = self.near("cook", 60, 60)
        return "oil" in tags and tags.isdisjoint(("oven", "bake", "grill", "appliance")) and is_heated

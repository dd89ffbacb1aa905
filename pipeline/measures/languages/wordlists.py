"""Load a language's TOML word list into look-up tables. `languages/en.toml` explains every key."""

import re
import tomllib
from collections.abc import Iterator, Set
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.measures.languages.numerals import numerals
from pipeline.measures.languages.phrases import Phrase, Phrases, expand, to_phrase
from pipeline.measures.text import FRACTIONS, fold, plain_words, tokenize

FOLDER = Path(__file__).parent
COMMON = "common"  # signs and loan words, which are part of every language
UNLISTED = "unlisted"  # what is read besides in a language that has no list
LANGUAGES = tuple(sorted(path.stem for path in FOLDER.glob("*.toml") if path.stem not in (COMMON, UNLISTED)))
STEM = 4  # the fewest letters beside a star, in a language with role rules
Tags = frozenset[str]

_SECTIONS = ("words", "numbers", "ordinals", "units", "scales", "levels", "states", "bounds", "per", "grammar", "cues")
_EVERYONES = frozenset({"min", "max", "minimum", "maximum", "ml", "cm", "kg", "gr", "temp", "ca"})
_REMEMBERED = 20_000  # inflected words, in each language that has stems
_IMPLIED = {
    "bake": "cook",
    "preheat": "cook",
    "chill": "wait",
    "oil": "liquid",
    "stirring": "mix",
    "keep": "store",
    "stay": "wait",
    "idle": "wait",
    "solid_fat": "liquid",
    "fryer": "pan",
    "griddle": "pan",
    "cooker": "appliance",
    "syrup": "liquid",
    "residual": "off",
    "frying": "cook",
}
_VERB_LISTS = frozenset({"mix", "move", "make", "change", "rotate", "misleading"})
_STATE_CUES = {
    "bubble": "cook",
    "boil": "cook",
    "simmer": "cook",
    "cook_or_boil": "cook",
    "boiling": "flame",
    "simmering": "flame",
}


class Unit(NamedTuple):
    name: str
    size: float = 1  # a Viertelstunde is 0.25 of an hour
    alone: bool = False  # it needs no number


class Count(NamedTuple):
    value: float | None  # None for "a few"
    approximate: bool = False
    is_share: bool = False  # "quarters", which a number before it counts
    is_offset: bool = False  # it adds to the number after it
    upper: float | None = None


class Plain(NamedTuple):
    """The words of a plain time, such as "about 10 to 15 minutes", and those that keep it from being one."""

    units: dict[str, str]
    to: frozenset[str]
    about: frozenset[str]
    joints: frozenset[str]  # the word after one of these decides
    leads: frozenset[str]  # shortly before it
    sequels: frozenset[str]  # just after it


def _count(key: str) -> Count:
    """`en.toml` explains the keys of [numbers]."""
    if key == "few":
        return Count(None)
    if key[0] == "/":
        return Count(1 / int(key[1:]), is_share=True)
    low, _, high = key.lstrip("~").partition("..")
    return Count(float(Fraction(low)), key[0] == "~", is_offset=key[0] in "+-", upper=float(high) if high else None)


@cache
def read_list(code: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{code}.toml").read_text(encoding="utf-8"))


class Language:
    """Each table is built when it is first used."""

    def __init__(self, code: str) -> None:
        self.code, self.is_listed = code, code != UNLISTED
        self._own = read_list(code)
        self.has_role_rules: bool = self._own.get("role_rules", False)
        self.verb_last: bool = self._own.get("verb_last", False)
        self.capital_nouns: bool = self._own.get("capital_nouns", False)
        self.slash_ranges: bool = self._own.get("slash_ranges", False)
        self.numbers_start_words: bool = self._own.get("numbers_start_words", False)
        self.scale: str = self._own.get("scale", "celsius")
        self.decimal_mark: str = self._own.get("decimal_mark", ",")
        self.aliases = frozenset(expand(self._own.get("aliases", ""))) | {code}
        self.letters = frozenset(self._own.get("letters", ""))
        self.foreign_words = frozenset(expand(self._own.get("foreign_words", "")))
        self.neighbours = tuple(expand(self._own.get("neighbours", "")))
        self.participles = tuple(expand(self._own.get("participles", "")))
        self.own_endings = tuple(expand(self._own.get("own_endings", "")))
        self._accents: bool = self._own.get("accents", False)
        self._clitics = frozenset(expand(self._own.get("clitics", "")))
        respelling = self._own.get("respelling", {})
        self._respelling = str.maketrans(respelling) if isinstance(respelling, dict) else str.maketrans(*respelling)
        self._listed_as = lru_cache(_REMEMBERED)(self._stem_of)

    def _spelt(self, entries: str) -> Iterator[str]:
        for entry in expand(entries, self._accents):
            yield entry
            if not entry.isascii() and (other := entry.translate(self._respelling)) != entry:
                yield other

    def _written(self, section: str) -> list[tuple[str, str]]:
        lists = (item for source in (read_list(COMMON), self._own) for item in source.get(section, {}).items())
        return [(key, entry) for key, entries in lists for entry in self._spelt(entries)]

    def _entries(self, section: str) -> list[tuple[str, str]]:
        """A stem stands for itself, and for each listed word that starts with it and has no entry of its own."""
        written = self._written(section)
        if self.has_role_rules:
            return written
        implied = []
        for key, entry in sorted((item for item in written if "*" in item[1]), key=lambda item: len(item[1])):
            forms = [self._forms(word[:-1]) if word[-1] == "*" else [word] for word in entry.split()]
            implied += [(key, " ".join(words)) for words in product(*forms)]
        return implied + written

    def _forms(self, stem: str) -> list[str]:
        return [word for word in self._own_words if word.startswith(stem)]

    @cached_property
    def _own_entries(self) -> list[str]:
        lists = (entries for section in _SECTIONS for entries in self._own.get(section, {}).values())
        return [entry for entries in lists for entry in self._spelt(entries)]

    @cached_property
    def _own_words(self) -> dict[str, None]:
        return dict.fromkeys(word for entry in self._own_entries for word in to_phrase(entry))

    @cached_property
    def _own_stems(self) -> frozenset[str]:
        words = (word for entry in self._own_entries if "*" in entry for word in entry.split())
        return frozenset(word[:-1] for word in words if word[-1] == "*")

    def _stem_of(self, word: str) -> str:
        """The word as the lists have it: itself, or the longest of their stems that it starts with."""
        if word in self._own_words:
            return word
        return next((word[:n] + "*" for n in range(min(len(word), 20), 1, -1) if word[:n] in self._own_stems), word)

    def tokens(self, text: str) -> tuple[list[str], list[int]]:
        """As `tokenize`, with each word as the lists have it, and a clitic cut off a word that they have."""
        words, edges = tokenize(fold(text, self._accents))
        if self.has_role_rules:
            return words, edges
        listed, numbers = [], self.number_words
        cuts: list[int] = []
        for word, start, end in zip(words, edges[::2], edges[1::2], strict=False):
            while word[0] in self._clitics and word not in numbers and self._has_clitic(word):
                listed.append(word[0])
                cuts += start, start + 1
                word, start = word[1:], start + 1
            listed.append(word if word in numbers else self._listed_as(word))
            cuts += start, end
        return listed, [*cuts, len(text)]

    def _has_clitic(self, word: str) -> bool:
        if len(word) < 3 or self._listed_as(word) in self._own_words:
            return False
        rests = (word[1:], word[2:]) if word[1] in self._clitics else (word[1:],)
        return any(len(r) > 1 and (r in self.number_words or self._listed_as(r) in self._own_words) for r in rests)

    def known(self, words: Set[str]) -> Set[str]:
        """Those of the words that speak for this language."""
        if self.has_role_rules or not self._own_stems:
            return words & self.vocabulary
        return set(filter(self.knows, words))

    def knows(self, word: str) -> bool:
        """Whether the lists have the word, whole or by its stem."""
        if word in self.vocabulary:
            return True
        return self.inflected(word) is not None if self.has_role_rules else self._listed_as(word) != word

    @cache  # noqa: B019 (a language lives as long as the process)
    def key_words(self, keys: tuple[str, ...]) -> re.Pattern[str]:
        """Finds, in folded text, a word without which no phrase of those lists can stand there."""
        words = {fold(self.key_word(phrase)).rstrip("*") for key in keys for phrase in self.grammar[key].values}
        return re.compile("|".join(map(re.escape, sorted(words))) or "(?!)")

    @cache  # noqa: B019
    def plain_phrases(self, keys: tuple[str, ...]) -> list[Phrase]:
        """The phrases of those lists, with each word as it shows in folded text."""
        return [tuple(fold(word).rstrip("*") for word in phrase) for key in keys for phrase in self.grammar[key].values]

    @cached_property
    def degree_marks(self) -> re.Pattern[str]:
        """Finds, in folded text, a sign or a word without which no figure there is marked as degrees."""
        phrases = (*self.grammar["degrees"].values, *self.scales.values, ("o",))  # "170o"
        words = sorted({fold(self.key_word(phrase)).rstrip("*") for phrase in phrases})
        alone = "(?![a-z])(?<![a-z].)"  # a letter must be a whole word
        return re.compile("|".join(re.escape(word) + alone * (len(word) == 1 and "a" <= word <= "z") for word in words))

    def _keyed(self, section: str) -> Phrases[str]:
        return Phrases({to_phrase(entry): key for key, entry in self._entries(section)})

    @cached_property
    def function_words(self) -> frozenset[str]:
        return frozenset(entry for key, entry in self._entries("words") if key == "function")

    @cached_property
    def abbreviations(self) -> dict[str, str]:
        """Each is "inner", which never ends a sentence, or "final", which may."""
        return {entry: key for key, entry in self._entries("abbreviations")}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words that speak for this language."""
        entries = [entry for entry in self._own_entries if not (self.has_role_rules and "*" in entry)]
        entries += [] if self.is_listed else [entry for section in _SECTIONS for _, entry in self._written(section)]
        words = frozenset(word for word in plain_words(fold(" ".join(entries))) if len(word) > 1 or not word.isascii())
        return words - _EVERYONES if self.is_listed else words

    @cached_property
    def unit_words(self) -> frozenset[str]:
        """Those that are this language's own, which tell most about a step of few words."""
        entries = (entry for entries in self._own.get("units", {}).values() for entry in self._spelt(entries))
        return frozenset(plain_words(fold(" ".join(entry for entry in entries if " " not in entry)))) & self.vocabulary

    @cached_property
    def grammar(self) -> dict[str, Phrases[bool]]:
        lists: dict[str, dict[Phrase, bool]] = {key: {} for key in read_list("en")["grammar"]}
        for key, entry in self._entries("grammar"):
            lists[key][to_phrase(entry)] = True
        return {key: Phrases(values) for key, values in lists.items()}

    @cached_property
    def look_ups(self) -> tuple[dict[str, Phrases[bool]], dict[str, Any], dict[str, Any]]:
        """`grammar`, and the first and the last words of each of its lists, which settle most look-ups."""
        lists = self.grammar.items()
        return self.grammar, {key: t.by_first for key, t in lists}, {key: t.by_last for key, t in lists}

    @cached_property
    def numbers(self) -> Phrases[Count]:
        spelt = numerals(self.code) if self.is_listed else []
        if self._clitics:  # as `tokens` cuts the "and" off "and-twenty"
            joined = re.compile(f"(?<= )([{''.join(self._clitics)}])(?=\\w\\w)")
            spelt = [(value, joined.sub(r"\1 ", text)) for value, text in spelt]
        counts = {to_phrase(entry): Count(value) for value, text in spelt for entry in self._spelt(text)}
        return Phrases(counts | {to_phrase(entry): _count(key) for key, entry in self._entries("numbers")})

    @cached_property
    def number_words(self) -> frozenset[str]:
        return frozenset(word for phrase in self.numbers.values for word in phrase)

    @cached_property
    def ordinals(self) -> Phrases[str]:
        return self._keyed("ordinals")

    @cached_property
    def units(self) -> Phrases[Unit]:
        units = {}
        for key, entry in self._entries("units"):
            size, _, name = key.rpartition(" ")
            units[to_phrase(entry)] = Unit(name, float(size), True) if size else Unit(name)
        return Phrases(units)

    @cached_property
    def scales(self) -> Phrases[str]:
        return self._keyed("scales")

    @cached_property
    def levels(self) -> Phrases[str]:
        return self._keyed("levels")

    @cached_property
    def states(self) -> Phrases[str]:
        return self._keyed("states")

    @cached_property
    def bounds(self) -> Phrases[str]:
        return self._keyed("bounds")

    @cached_property
    def per(self) -> Phrases[str]:
        return self._keyed("per")

    @cached_property
    def starters(self) -> frozenset[str]:
        """The words at which a measure can start."""
        grammar = [self.grammar[key] for key in ("gas", "thermostat", "degrees")]
        tables: list[Phrases[Any]] = [self.numbers, self.ordinals, self.units, self.levels, self.states, *grammar]
        return frozenset(FRACTIONS).union(*(table.by_first for table in tables))

    @cached_property
    def triggers(self) -> frozenset[str]:
        """The words that make a sentence worth reading. So do a likely figure, and a level in the right company."""
        dials = [self.grammar[key] for key in ("gas", "thermostat", "degrees")]
        tables: list[Phrases[Any]] = [self.units, self.scales, self.states, *dials]
        phrases = [phrase for table in tables for phrase, value in table.values.items() if value != "none"]
        alone = {phrase[0] for phrase in phrases if len(phrase) == 1} | self.levels.by_first.keys()
        words = [self.key_word(p) for p in phrases if len(p) == 1 or alone.isdisjoint(p)]
        return frozenset(word for word in words if len(word) > 1 or not word.isascii())  # a letter needs a figure

    @cached_property
    def level_words(self) -> frozenset[str]:
        return frozenset(self.levels.by_first)

    @cached_property
    def level_nouns(self) -> frozenset[str]:
        nouns = [word for key in ("heat", "fire", "setting") for word in self.grammar[key].by_first]
        return frozenset(nouns + [phrase[0] for phrase in self.grammar["pan_heat"].values if len(phrase) == 1])

    @cached_property
    def gears(self) -> frozenset[str]:
        """A recipe with none of these words sets no speed."""
        return frozenset(self.key_word(phrase) for phrase in self.grammar["gear"].values)

    @cached_property
    def after_figures(self) -> frozenset[str]:
        """A small figure before any other word only counts something."""
        tables: list[Phrases[Any]] = [self.numbers, self.units, self.scales, self.per, *self.grammar.values()]
        nights = (phrase[1] for phrase in self.states.values if phrase[0].isdigit())  # "1 night"
        ordinals = (phrase[1] for phrase in self.ordinals.values if len(phrase) > 1)  # "3rd"
        return self.function_words.union(nights, ordinals, *(table.by_first for table in tables))

    @cached_property
    def number_joints(self) -> frozenset[str]:
        """The words and signs with which a number can go on."""
        keys = ("and", "and_a_half", "and_a_quarter", "and_a_third", "point", "tolerance")
        shares = (phrase[0] for phrase, count in self.numbers.values.items() if count.is_share)
        return frozenset({*shares, *FRACTIONS, "-", "+", "&", "("}).union(*(self.grammar[key].by_first for key in keys))

    @cached_property
    def time_joints(self) -> frozenset[str]:
        """The words and signs with which a time can go on after its unit."""
        keys = ("less", "to", "or", "linking", "unit_then_number")
        tables: list[Phrases[Any]] = [self.numbers, self.bounds, *(self.grammar[key] for key in keys)]
        return self.number_joints.union(",/", *(table.by_first for table in tables))

    @cached_property
    def figure_words(self) -> frozenset[str]:
        """The words that a time or a heat is made of."""
        tables: list[Phrases[Any]] = [self.numbers, self.units, self.scales, self.bounds]
        tables += [self.grammar[key] for key in ("to", "and", "or", "of", "of_a", "degrees", "minus", "gas")]
        return frozenset("/").union(*(table.by_first for table in tables), *(table.by_last for table in tables))

    @cached_property
    def counting_words(self) -> frozenset[str]:
        """The last word of each number and unit."""
        return frozenset({*self.numbers.by_last, *self.units.by_last})

    @cached_property
    def before_measures(self) -> frozenset[str]:
        """The words that can bear on the figure after them. Past any other, no look-up is needed."""
        keys = ("about", "between", "padding", "tolerance", "ordinal_mark")
        tables: list[Phrases[Any]] = [self.bounds, self.per, *(self.grammar[key] for key in keys)]
        return frozenset().union(*(table.by_last for table in tables))

    @cached_property
    def plain(self) -> Plain:
        def firsts(*keys: str) -> set[str]:
            return {word for key in keys for word in self.grammar[key].by_first}

        def single(key: str) -> frozenset[str]:
            return frozenset(phrase[0] for phrase in self.grammar[key].values if len(phrase) == 1)

        odd = firsts("short_unit", "also_ordinal") | {phrase[0] for phrase in self.units.values if len(phrase) > 1}
        units = {p[0]: u.name for p, u in self.units.values.items() if u.name in ("second", "minute") and not u.alone}
        joints = single("and") | single("or") | {","}
        endings = ("or_so", "or_more", "or_less", "and_a_half", "and_a_quarter", "and_a_third")
        sequels = {word for key in endings for phrase in self.grammar[key].values for word in phrase[:2]}
        sequels |= firsts("short_of_time")
        sequels |= {*self.after_measures, *self.time_joints, *self.units.by_first, *firsts("not_time", "tolerance")}
        keys = ("about", "between", "padding", "tolerance", "ordinal_mark", "label")
        leads = {word for key in keys for word in self.grammar[key].by_last} | {*self.per.by_last, *self.units.by_last}
        return Plain(
            {word: name for word, name in units.items() if word not in odd} if self.has_role_rules else {},
            single("to"),
            single("about") - single("tolerance") - self.numbers.by_first.keys(),
            joints,
            frozenset(leads | (self.numbers.by_last.keys() - firsts("article"))),
            frozenset(sequels),
        )

    @cached_property
    def after_measures(self) -> frozenset[str]:
        """Likewise for the words after a measure."""
        keys = ("and", "or", "linking", "during", "padding", "per_weight", "or_so", "or_more", "or_less", "keeps_up_to")
        tables: list[Phrases[Any]] = [self.bounds, self.per, *(self.grammar[key] for key in keys)]
        return frozenset(",(-").union(*(table.by_first for table in tables))

    @cached_property
    def flag_words(self) -> frozenset[str]:
        """A sentence with none of these flags no time."""
        lists = (self.grammar[key] for key in ("meanwhile", "while_it", "in_all", "preheating"))
        return frozenset(self.key_word(phrase) for table in lists for phrase in table.values)

    @cached_property
    def oven_kinds(self) -> frozenset[str]:
        return frozenset().union(*(self.grammar[key].by_first for key in ("fan", "conventional", "plain_oven")))

    @cached_property
    def boil_roots(self) -> tuple[str, ...]:
        """How the words for boiling start, to tell them from their company in a phrase."""
        states = self.states.values.items()
        return tuple({phrase[0][:3] for phrase, state in states if len(phrase) == 1 and "boil" in state})

    def key_word(self, phrase: Phrase) -> str:
        return max(phrase, key=lambda word: (word not in self.function_words, len(word)))

    @cached_property
    def _cue_entries(self) -> dict[str, Tags]:
        tags: dict[str, set[str]] = {",": {"stop"}, "(": {"stop"}, ")": {"stop"}}
        for key, entry in self._entries("cues"):
            tags.setdefault(entry, set()).update((key, _IMPLIED.get(key, key)))
        for key, entry in self._entries("states"):
            if key in _STATE_CUES:
                tags.setdefault(entry, set()).update((_STATE_CUES[key], "bubbling"))
        for key, entry in () if self.has_role_rules else self._entries("grammar"):
            if key in ("lower", "raise"):
                tags.setdefault(entry, set()).add("change")
        return {entry: frozenset(found) for entry, found in tags.items()}

    @cached_property
    def _starred(self) -> dict[str, None]:
        """The cues that `inflected` finds. Without role rules, `tokens` has put each stem in its word's place."""
        return dict.fromkeys(entry for entry in self._cue_entries if "*" in entry and self.has_role_rules)

    @cached_property
    def cues(self) -> Phrases[Tags]:
        whole = {to_phrase(entry): tags for entry, tags in self._cue_entries.items() if entry not in self._starred}
        for phrase, tags in whole.items():
            if len(phrase) == 1 and tags <= _VERB_LISTS:  # such a verb keeps what its stem says too
                whole[phrase] = tags | (self.inflected(phrase[0]) or tags)
        return Phrases(whole)

    @cached_property
    def single_cues(self) -> dict[str, Tags]:
        """The cues that start no longer one, and so need no search."""
        return {word: node[None] for word, node in self.cues.by_first.items() if node.keys() == {None}}

    @cached_property
    def devices(self) -> dict[str, list[tuple[str, Tags]]]:
        """Each cue for an oven, a grill or an appliance, as it shows among words joined by spaces.

        They are filed by their key word, and stems and endings under the empty word.
        """
        devices: dict[str, list[tuple[str, Tags]]] = {"": []}
        for entry, tags in self._cue_entries.items():
            if not tags.isdisjoint(("oven", "grill", "appliance")):
                needle = f" {entry} ".replace(" *", "").replace("* ", "")
                devices.setdefault("" if "*" in entry else self.key_word(to_phrase(entry)), []).append((needle, tags))
        return devices

    @cached_property
    def stems(self) -> dict[str, list[tuple[str, Tags]]]:
        """Entries such as "knet*", longest first, by their first letters."""
        stems: dict[str, list[tuple[str, Tags]]] = {}
        for entry in sorted((e for e in self._starred if e.endswith("*")), key=len, reverse=True):
            stems.setdefault(entry[:STEM], []).append((entry[:-1], self._cue_entries[entry]))
        return stems

    @cached_property
    def endings(self) -> dict[str, list[tuple[str, Tags]]]:
        """Entries such as "*pfanne", longest first, by their last letters."""
        endings: dict[str, list[tuple[str, Tags]]] = {}
        for entry in sorted((e for e in self._starred if e.startswith("*")), key=len, reverse=True):
            endings.setdefault(entry[-STEM:], []).append((entry[1:], self._cue_entries[entry]))
        return endings

    def inflected(self, word: str) -> Tags | None:
        """The cue tags of a word that is listed by its ending or its stem."""
        for ending, tags in self.endings.get(word[-STEM:], ()):
            if word.endswith(ending):
                return tags
        for stem, tags in self.stems.get(word[:STEM], ()):
            if word.startswith(stem):
                return None if word.endswith(self.participles) else tags
        return None


@cache
def load(code: str | None) -> Language:
    return Language(code or UNLISTED)

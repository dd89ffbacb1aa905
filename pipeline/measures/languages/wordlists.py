"""Load a language's TOML word list into look-up tables. `languages/en.toml` explains every key."""

import hashlib
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.measures.languages.phrases import Phrase, Phrases, expand, to_phrase

FOLDER = Path(__file__).parent
COMMON = "common"  # signs and loan words: part of every language, and all that an uncovered one has
LANGUAGES = tuple(sorted(path.stem for path in FOLDER.glob("*.toml") if path.stem != COMMON))
STEM = 4  # the fewest letters beside a star
Tags = frozenset[str]

_REVISION = 6  # raise it when a change to the code changes any result
_DIGEST = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(FOLDER.glob("*.toml")))).hexdigest()
RULES_VERSION = f"{_REVISION}-{_DIGEST[:8]}"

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


@cache
def _read(code: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{code}.toml").read_text(encoding="utf-8"))


class Language:
    """Each table is built when it is first used."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._own = _read(code)
        self.verb_last: bool = self._own.get("verb_last", False)
        self.capital_nouns: bool = self._own.get("capital_nouns", False)
        self.slash_ranges: bool = self._own.get("slash_ranges", False)
        self.scale: str = self._own.get("scale", "celsius")
        self.aliases = frozenset(expand(self._own.get("aliases", ""))) | {code}
        self.participles = tuple(expand(self._own.get("participles", "")))
        self._respelling = str.maketrans(self._own.get("respelling", {}))

    def _entries(self, section: str) -> Iterator[tuple[str, str]]:
        for source in _read(COMMON), self._own:
            for key, entries in source.get(section, {}).items():
                for entry in expand(entries):
                    yield key, entry
                    if not entry.isascii():
                        yield key, entry.translate(self._respelling)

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
        sections = ("words", "numbers", "units", "levels", "states", "grammar", "cues")
        lists = (entries for section in sections for entries in self._own.get(section, {}).values())
        entries = (entry for entries in lists for entry in expand(entries) if "*" not in entry)
        return frozenset(word for entry in entries for word in to_phrase(entry) if len(word) > 1 and word.isalpha())

    @cached_property
    def grammar(self) -> dict[str, Phrases[bool]]:
        lists: dict[str, dict[Phrase, bool]] = {key: {} for key in _read("en")["grammar"]}
        for key, entry in self._entries("grammar"):
            lists[key][to_phrase(entry)] = True
        return {key: Phrases(values) for key, values in lists.items()}

    @cached_property
    def numbers(self) -> Phrases[Count]:
        entries = list(self._entries("numbers"))
        counts = {
            to_phrase(entry): Count(None) if key == "few" else Count(float(key.lstrip("~")), key[0] == "~")
            for key, entry in entries
        }
        whole = [(int(key), entry) for key, entry in entries if key.isdigit() and entry.isalpha()]
        tens, ones = [n for n in whole if n[0] in range(20, 100, 10)], [n for n in whole if 0 < n[0] < 10]
        for pattern in expand(self._own.get("compound_numbers", "")):
            for ten, ten_word in tens:
                for one, one_word in ones:
                    counts.setdefault(to_phrase(pattern.format(ten=ten_word, one=one_word)), Count(ten + one))
        return Phrases(counts)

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
        tables: list[Phrases[Any]] = [self.numbers, self.units, self.levels, self.states, *grammar]
        return frozenset(word for table in tables for word in table.by_first)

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
        return self.function_words.union(nights, *(table.by_first for table in tables))

    @cached_property
    def halves(self) -> frozenset[str]:
        """The words with which a fraction can follow a whole number."""
        return frozenset({*self.grammar["and"].by_first, *self.grammar["and_a_half"].by_first})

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
        return {entry: frozenset(found) for entry, found in tags.items()}

    @cached_property
    def cues(self) -> Phrases[Tags]:
        whole = {to_phrase(entry): tags for entry, tags in self._cue_entries.items() if "*" not in entry}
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
        for entry in sorted((e for e in self._cue_entries if e.endswith("*")), key=len, reverse=True):
            stems.setdefault(entry[:STEM], []).append((entry[:-1], self._cue_entries[entry]))
        return stems

    @cached_property
    def endings(self) -> dict[str, list[tuple[str, Tags]]]:
        """Entries such as "*pfanne", longest first, by their last letters."""
        endings: dict[str, list[tuple[str, Tags]]] = {}
        for entry in sorted((e for e in self._cue_entries if e.startswith("*")), key=len, reverse=True):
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
    return Language(code or COMMON)

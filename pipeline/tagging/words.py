"""Tokenizes a step word by word, from memory. Recipes use the same few words, and the library is slow to cut each."""

import re
from array import array
from itertools import accumulate
from operator import add
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# Latin, Cyrillic and their signs, less what a normalizer drops or turns into a space, which would join two words.
_PLAIN = re.compile("[ -~¡-§©-¬®°-³¶·¹-\u024f\u0400-\u0481\u048a-\u04ff\u1e00-\u1eff–—‘-„•…⅐-⅞]+")
_WORD = re.compile(" ?[^ ]+| ")
_PASSAGE = re.compile(r" ?[^ ]+(?: [^ ]+)*| \Z")  # of several spaces only the last counts
_PROBE = "  Bake  1½ hours, in the cook's 350°F oven.   Then sauté.  "
_REMEMBERED, _LONGEST = 100_000, 40  # words, and the characters of one

Encoded = tuple[list[int], list[int], list[int]]  # the ids of the tokens, their starts and their ends


class Words(dict[str, bytes]):
    """For each token of a word: its id, its start and end in the word, and the word's length if it is the last."""

    def __init__(self, library: "Tokenizer") -> None:
        self._library = library
        self._are_apart = self._by_word(_PROBE) == self._at_once(_PROBE)  # a base's tokens may span words
        self._counts_spaces = self._at_once("a    b")[0] != self._at_once("a b")[0]

    def encode(self, step: str) -> Encoded:
        if self._counts_spaces:  # a skipped sentence is all spaces, and must cost no tokens
            return self._by_passage(step)
        return self._by_word(step) if self._are_apart and _PLAIN.fullmatch(step) else self._at_once(step)

    def _by_passage(self, step: str) -> Encoded:
        found: Encoded = ([], [], [])
        for passage in _PASSAGE.finditer(step):
            ids, starts, ends = self._at_once(passage[0])
            found[0].extend(ids)
            found[1].extend(passage.start() + start for start in starts)
            found[2].extend(passage.start() + end for end in ends)
        return found

    def _at_once(self, text: str) -> Encoded:
        encoded = self._library.encode(text, add_special_tokens=False)
        offsets = encoded.offsets
        return encoded.ids, [start for start, _ in offsets], [end for _, end in offsets]

    def _by_word(self, step: str) -> Encoded:
        flat: list[int] = []
        places: list[int] = []  # where each token's word starts
        for passage in _PASSAGE.finditer(step):
            own = array("i", b"".join(map(self.__getitem__, _WORD.findall(passage[0]))))
            places[len(flat) // 4 :] = accumulate(own[3::4], initial=passage.start())
            flat += own
        return flat[::4], list(map(add, places, flat[1::4])), list(map(add, places, flat[2::4]))

    def __missing__(self, word: str) -> bytes:
        flat = array("i", [number for token in zip(*self._at_once(word), strict=True) for number in (*token, 0)])
        if flat:
            flat[-1] = len(word)
        if len(self) >= _REMEMBERED:
            self.clear()
        packed = flat.tobytes()
        if len(word) <= _LONGEST:
            self[word] = packed
        return packed

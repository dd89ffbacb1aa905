"""A text and its keys, as an engine takes them. Code writes the JSON's skeleton, and asks for one value at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pipeline.engines.chat import Chat, Room, too_long
from pipeline.engines.types import Briefing
from pipeline.store.writers import to_json
from pipeline.tasks.filling import stated
from pipeline.tasks.filling.asking import Asker
from pipeline.tasks.filling.briefing import walk
from pipeline.tasks.filling.found import Found, merge, moved, values_and_spans
from pipeline.tasks.keys import Key

_MOST_ITEMS = 50  # of a list with no maxItems, from one part of a text
_LIST_TOKENS = 512  # kept free for the items of lists
_LEAST_TEXT = 48  # tokens
_OVERLAP = 200  # characters that two parts of a long text share, so that no value is cut in both


@dataclass(frozen=True)
class Form:
    text: str
    briefing: Briefing
    root: Key
    grounded: bool
    cap: int  # tokens of one value
    enough: stated.Enough

    async def talk(self, room: Room) -> Found:
        keys = list(walk(self.root))
        needed = sum(room.count(key.name) + 6 + _value_tokens(key, self.cap, room) for key in keys)
        for_lists = min(_LIST_TOKENS, (room.space - needed) // 3) * any(key.type == "list" for key in keys)
        found = []
        for start, text in _stretches(self.text, room.space - needed - max(for_lists, 0), room):
            spare = room.space - needed - room.count(text)
            walker = _Walker(Asker(Chat(room, text), text, self.grounded, self.cap, self.enough), room, spare)
            found.append(moved(await walker.fill(self.root, ""), start))
        return merge(self.root, found)


@dataclass
class _Walker:
    asker: Asker
    room: Room
    spare: int  # tokens left for the items of lists

    async def fill(self, key: Key, reply: str) -> Found:
        """`reply` is all that is written before this key's value."""
        if key.type == "list":
            return await self._list(key, reply)
        if key.type != "object":
            return await self.asker.ask(key, reply)
        parts: list[Found] = []
        for part in key.parts:
            # What is required of an object that may be absent is forced only once the object has shown itself.
            is_there = not key.name or key.required or not Found(parts=tuple(parts)).is_empty
            parts.append(
                await self.fill(part if is_there else replace(part, required=False), _up_to(key, reply, parts))
            )
        return Found(parts=tuple(await self._reconsidered(key, reply, parts)))

    async def _reconsidered(self, key: Key, reply: str, found: list[Found]) -> list[Found]:
        """A model does not give the same words twice, so an absent key that takes them leaves their own key null.

        Such keys are asked again, with the doubtful values before them hidden. Words go to the key that is surer.
        """
        doubtful = {n for n, one in enumerate(found) if one.span and one.score < stated.SURE}
        hidden, settled = [Found() if n in doubtful else one for n, one in enumerate(found)], list(found)
        for n, part in enumerate(key.parts):
            if n > min(doubtful, default=n) and found[n].is_empty and self.asker.is_quoted(part):
                rival = await self.asker.ask(part, _up_to(key, reply, hidden[:n]))
                holders = [held for held in doubtful if held < n and _overlap(found[held], rival)]
                if holders and all(found[held].score < rival.score for held in holders):
                    settled = [
                        rival if at == n else Found() if at in holders else one for at, one in enumerate(settled)
                    ]
        return settled

    async def _list(self, key: Key, reply: str) -> Found:
        limits, (item,) = dict(key.limits), key.parts
        of_list = stated.odds_of_value(await self.asker.chat.peek(reply))
        if not limits.get("minItems") and of_list < stated.HOPELESS:
            return Found()
        items: list[Found] = []
        reply += " ["
        while len(items) < limits.get("maxItems", _MOST_ITEMS + 1):
            if len(items) == limits.get("maxItems", _MOST_ITEMS) or self.spare < 0:
                cause = "fit the context; raise --seq-length" if self.spare < 0 else "are taken; give it a maxItems"
                return Found(problem=f"may have more items than {cause}", parts=tuple(items))
            found = await (self.fill(item, reply) if item.parts else self.asker.ask_item(item, reply, items, of_list))
            if found.is_empty or found.identity in [earlier.identity for earlier in items]:
                break
            written = " " * bool(items) + _written(item, found)
            items.append(found)
            self.spare -= self.room.count(written) + 1
            if len(items) >= limits.get("minItems", 0) and not await self._goes_on(reply + written):
                break
            reply += written + ","
        return Found(parts=tuple(items))

    async def _goes_on(self, reply: str) -> bool:
        """Whether a comma or a bracket comes next. Either may share a token with the signs that close the item."""
        stem = reply.rstrip('"}]')
        while True:
            closing, ranking = reply[len(stem) :], await self.asker.chat.peek(stem)
            best = ranking[0][0]
            if not best or not closing.startswith(best):
                more, done = (stated.chance(ranking, re.compile(re.escape(closing + sign)).match) for sign in ",]")
                return more > done
            stem += best


def _up_to(key: Key, reply: str, found: list[Found]) -> str:
    """The reply, with the object written as far as the value after those found."""
    done = [f"{to_json(part.name)}: {_written(part, one)}, " for part, one in zip(key.parts, found, strict=False)]
    return reply + " " * reply.endswith((":", ",")) + "{" + "".join(done) + f"{to_json(key.parts[len(found)].name)}:"


def _overlap(one: Found, other: Found) -> bool:
    return bool(one.span and other.span and one.span[0] < other.span[1] and other.span[0] < one.span[1])


def _written(key: Key, found: Found) -> str:
    return to_json(values_and_spans(key, found)[0])


def _value_tokens(key: Key, cap: int, room: Room) -> int:
    if key.choices:
        return max(len(to_json(choice).encode()) for choice in key.choices) + 8
    return 0 if key.parts else cap if key.type == "str" else 12 if key.type == "bool" else 40


def _stretches(text: str, tokens: int, room: Room) -> Iterator[tuple[int, str]]:
    """The text in parts that fit, each with its offset."""
    start = 0
    while True:
        end = min(start + 8 * max(tokens, 1), len(text))
        while (count := room.count(text[start:end])) > tokens:
            if tokens < _LEAST_TEXT:
                raise too_long(room.context)
            end = start + int((end - start) * min(tokens / count, 0.95))
        if end == len(text):
            yield start, text[start:]
            return
        reach = min(_OVERLAP, (end - start) // 4)
        end = _break_before(text, end, reach)
        yield start, text[start:end]
        start = _break_before(text, end - reach // 2, reach)


def _break_before(text: str, at: int, reach: int) -> int:
    """The start of a sentence or else of a word, so that no part begins or ends inside a figure."""
    for gap in (r"[.!?]\s|[\n。]", r"\s"):
        if gaps := list(re.compile(gap).finditer(text, at - reach, at)):
            return gaps[-1].end()
    return at

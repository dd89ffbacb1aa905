"""A reply that code and the model write together, where what code writes next depends on what the model said."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from pipeline.engines.types import Briefing, Completion, Rejected, Request, Sampling


class Dialogue(Protocol):
    """A prompt that is a program. It travels to the engine, and runs there."""

    @property
    def text(self) -> str: ...

    @property
    def briefing(self) -> Briefing: ...

    async def talk(self, room: "Room") -> Any: ...


@dataclass(frozen=True)
class Room:
    """An engine that has read a briefing."""

    tokenizer: Any
    context: int
    head: list[int]  # the tokens before the user's text
    tail: list[int]
    past: Any
    complete: Callable[[Request], Awaitable[Completion]]

    @property
    def space(self) -> int:
        """Tokens for the user's text and the reply together."""
        return self.context - len(self.head) - len(self.tail)

    def count(self, text: str) -> int:
        return len(encode_text(self.tokenizer, text))


class Chat:
    """One text of the user's. Each call gives the whole reply so far, of which only what is new is computed."""

    def __init__(self, room: Room, text: str) -> None:
        self._room, self._seen, self._past = room, room.head, room.past
        self._asked = room.head + encode_text(room.tokenizer, text) + room.tail

    async def peek(self, reply: str) -> list[tuple[str, float]]:
        """The likeliest next tokens, best first, with their log probabilities."""
        done = await self._complete(reply, Request([], Sampling(), rank=True))
        ranked = sorted((done.likeliest or {}).items(), key=lambda entry: -entry[1])
        # Each is decoded after another, since some tokenizers drop a text's first space.
        decode, before = self._room.tokenizer.decode, encode_text(self._room.tokenizer, ":")
        skipped = len(decode(before))
        return [(decode([*before, token])[skipped:], chance) for token, chance in ranked]

    async def write(self, reply: str, sampling: Sampling) -> str:
        return (await self._complete(reply, Request([], sampling))).text

    async def _complete(self, reply: str, request: Request) -> Completion:
        tokens = self._asked + encode_text(self._room.tokenizer, reply)
        if len(tokens) + request.sampling.max_tokens > self._room.context:
            raise too_long(self._room.context)
        shared = _in_common(self._seen, tokens)
        done = await self._room.complete(
            replace(request, tokens=tokens, past=self._past, keep_past=True, shared=shared)
        )
        self._seen, self._past = tokens + done.tokens, done.past
        return done


def encode_text(tokenizer: Any, text: str) -> list[int]:
    """Text stays text: the name of a control token in it is spelled out."""
    return tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True) if text else []


def _in_common(one: Sequence[int], other: Sequence[int]) -> int:
    """How many tokens begin both."""
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def too_long(context: int) -> Rejected:
    return Rejected(f"the prompt does not fit the context of {context} tokens; raise --seq-length")

"""Turns prompts into token requests for a backend, the same way for all of them."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from typing import Any

from pipeline.engines.chat import Dialogue, Room, encode_text, too_long
from pipeline.engines.engine import Engine
from pipeline.engines.types import (
    Answer,
    Briefing,
    Completion,
    Listener,
    Prompt,
    Rejected,
    Request,
    Sampling,
    TextBackend,
)
from pipeline.errors import UsageError

_REMEMBERED_PREFIXES = 8
_LONG = 2000  # characters; fewer such prompts are under way at once, since each holds its cache meanwhile
_SLOT = "\ue000"  # stands for the user's text while the chat template is rendered


class TextEngine(Engine):
    backend: TextBackend

    def __init__(self, backend: TextBackend) -> None:
        super().__init__(backend)
        self._prefixes: OrderedDict[tuple[int, ...], asyncio.Future[Completion]] = OrderedDict()
        self._slots = asyncio.Semaphore(backend.capacity)
        self._long_slots = asyncio.Semaphore(max(backend.capacity // 8, 1))
        self._frame = lru_cache(_REMEMBERED_PREFIXES)(self._make_frame)
        self._first_tokens = lru_cache(64)(self._find_first_tokens)

    async def answer_all(self, prompts: Sequence[Prompt | Dialogue]) -> list[Answer]:
        order = sorted(range(len(prompts)), key=lambda i: len(prompts[i].text))  # neighbours need little padding
        answers = dict(zip(order, await asyncio.gather(*(self.answer(prompts[i]) for i in order)), strict=True))
        return [answers[i] for i in range(len(prompts))]

    async def answer(self, prompt: Prompt | Dialogue, listener: Listener | None = None) -> Answer:
        self.counts["prompts"] += 1
        async with self._long_slots if len(prompt.text) > _LONG else nullcontext(), self._slots:
            try:
                if isinstance(prompt, Prompt):
                    return await self._take_turns(prompt, listener)
                return Answer(result=await prompt.talk(await self._room(prompt.briefing)))
            except Rejected as error:
                return Answer(error=str(error))

    async def _room(self, briefing: Briefing) -> Room:
        head, tail = self._frame(briefing, True)
        if len(head) + len(tail) >= (context := self.backend.context):
            raise too_long(context)
        past = await self._prefix_past(head)
        return Room(self.backend.tokenizer, context, head, tail, past, self._complete)

    async def _take_turns(self, prompt: Prompt, listener: Listener | None) -> Answer:
        head, tail = self._frame(Briefing(prompt.prefix), prompt.chat)
        text, leads = self._encode(prompt.text), [self._encode(turn.lead) for turn in prompt.turns]
        context = self.backend.context
        reserve = sum(turn.sampling.max_tokens + len(turn.close) for turn in prompt.turns)
        if prompt.may_cut:
            reserve = min(reserve, context // 2)
        room = context - len(head) - len(tail) - sum(map(len, leads)) - reserve
        if len(text) > room and not (prompt.may_cut and room > 0):
            raise too_long(context)
        tokens = head + text[max(len(text) - room, 0) :] + tail
        if not tokens and not leads[0]:
            raise Rejected("the prompt is empty")
        past = await self._prefix_past(head) if prompt.prefix else None
        texts, reasons = [], []
        for number, (turn, lead) in enumerate(zip(prompt.turns, leads, strict=True), 1):
            tokens, sampling = tokens + lead, turn.sampling
            if len(tokens) + sampling.max_tokens > context:
                sampling = replace(sampling, max_tokens=context - len(tokens))
            allowed = self._first_tokens(sampling.choices) if sampling.choices else None
            done = await self._complete(Request(tokens, sampling, allowed, past, number < len(leads), listener))
            whole = allowed or (done.finish_reason == "length" and re.fullmatch(sampling.pattern or "(?!)", done.text))
            texts.append(sampling.choices[allowed.index(done.tokens[0])] if allowed else done.text)
            reasons.append("end" if whole else done.finish_reason)
            tokens = tokens + done.tokens + (self._encode(turn.close) if reasons[-1] == "length" else [])
            past = done.past
        return Answer(tuple(texts), tuple(reasons), prompt_cut=len(text) > room)

    async def _complete(self, request: Request) -> Completion:
        done = await self.backend.complete(request)
        self.counts["prompt_tokens"] += done.computed
        self.counts["cached_tokens"] += len(request.tokens) - done.computed
        self.counts["generated_tokens"] += len(done.tokens)
        return done

    async def _prefix_past(self, head: list[int]) -> Any:
        """Compute a prefix before the prompts that share it, which would otherwise all miss the cache together."""
        key = tuple(head)
        if key not in self._prefixes:
            self._prefixes[key] = asyncio.ensure_future(self._complete(Request(head, Sampling(), keep_past=True)))
            if len(self._prefixes) > _REMEMBERED_PREFIXES:
                self._prefixes.popitem(last=False)
        self._prefixes.move_to_end(key)
        try:
            return (await asyncio.shield(self._prefixes[key])).past
        except Exception:
            self._prefixes.pop(key, None)  # the next prompt tries again
            raise

    def _make_frame(self, briefing: Briefing, chat: bool) -> tuple[list[int], list[int]]:
        """The tokens before and after the user's text."""
        tokenizer, prefix = self.backend.tokenizer, briefing.instructions
        if not chat:
            start = tokenizer.encode("")[:1]
            return (start if start == [tokenizer.bos_token_id] else []) + self._encode(prefix and prefix + "\n"), []
        if not tokenizer.chat_template:
            raise UsageError("This model has no chat template; name an instruction-tuned one with --model.")
        frame = _chat_frame(tokenizer, bool(prefix), len(briefing.examples))
        *before, tail = (tokenizer.encode(part, add_special_tokens=False) for part in frame.split(_SLOT))
        texts = [*[prefix] * bool(prefix), *chain(*briefing.examples), ""]
        return [token for part, text in zip(before, texts, strict=True) for token in part + self._encode(text)], tail

    def _find_first_tokens(self, choices: tuple[str, ...]) -> list[int]:
        return [self._encode(choice)[0] for choice in choices]

    def _encode(self, text: str) -> list[int]:
        return encode_text(self.backend.tokenizer, text)


def _chat_frame(tokenizer: Any, has_prefix: bool, examples: int = 0) -> str:
    """The chat template with a slot for the prefix, two for each example, and one for the user's text."""
    turns = [(role, _SLOT) for role in ["user", "assistant"] * examples + ["user"]]

    def render(*given: tuple[str, str]) -> str:
        messages = [{"role": role, "content": content} for role, content in given]
        return tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)

    if not has_prefix:
        return render(*turns)
    with suppress(Exception):  # some templates refuse a system message, and some drop it
        if (frame := render(("system", _SLOT), *turns)).count(_SLOT) == len(turns) + 1:
            return frame
    return render(("user", f"{_SLOT}\n\n{_SLOT}"), *turns[1:])

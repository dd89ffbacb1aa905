"""The decoding loop for transformers.

`generate` cannot give each row of a batch its own cached past, seed and constraint, so the loop is ours.
"""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch.nn.functional import pad
from transformers import DynamicCache, RepetitionPenaltyLogitsProcessor, TopKLogitsWarper, TopPLogitsWarper
from transformers.cache_utils import DynamicLayer

from pipeline.engines.types import LIKELIEST, Completion, Rejected, Request, Sampling


@dataclass(frozen=True)
class Past:
    """The keys and values of a row's first `length` tokens, a pair for each layer."""

    length: int
    layers: list[tuple[torch.Tensor, torch.Tensor]]


class Vocabulary:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        ends = model.generation_config.eos_token_id
        self.tokenizer = tokenizer
        self.size = model.config.get_text_config().vocab_size
        self.ends = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    @cached_property
    def _trie(self) -> Any:
        import llguidance.hf

        return llguidance.hf.from_tokenizer(self.tokenizer, max(self.size, len(self.tokenizer)))

    def matcher(self, sampling: Sampling) -> Any:
        from llguidance import LLMatcher

        grammar = LLMatcher.grammar_from_regex(sampling.pattern) if sampling.pattern else sampling.grammar
        return LLMatcher(self._trie, grammar, log_level=0) if grammar else None


class Row:
    """One request while it is decoded."""

    def __init__(self, request: Request, vocabulary: Vocabulary, cancelled: Callable[[], bool]) -> None:
        self.request, self.vocabulary, self.cancelled = request, vocabulary, cancelled
        shared = len(request.tokens) if request.shared is None else request.shared
        self.known = min(request.past.length, shared, len(request.tokens) - 1) if request.past else 0
        self.new = len(request.tokens) - self.known
        self.tokens: list[int] = []
        self.text, self.reason, self.said = "", "", 0
        self.past: Past | None = None
        self.matcher = vocabulary.matcher(request.sampling)
        self.likeliest: dict[int, float] | None = None
        seed = request.sampling.seed
        self.random = torch.Generator().manual_seed(int.from_bytes(os.urandom(7)) if seed is None else seed)

    def completion(self) -> Completion:
        if self.matcher and self.matcher.is_error():
            raise Rejected(f"the values cannot be constrained: {self.matcher.get_error().splitlines()[0][:200]}")
        return Completion(self.text, self.tokens, self.reason, self.new, self.past, self.likeliest)

    def choose(self, logits: torch.Tensor) -> int:
        """Penalty, temperature, top-k, top-p: the order that vLLM uses."""
        sampling, allowed = self.request.sampling, self.request.allowed
        if self.request.rank and not self.tokens:
            best = logits.log_softmax(-1).topk(LIKELIEST)
            self.likeliest = dict(zip(best.indices.tolist(), best.values.tolist(), strict=True))
        if allowed:
            return allowed[int((logits[allowed] + torch.tensor(sampling.bias or 0.0)).argmax())]
        scores = logits[None].clone()
        if self.matcher:
            open_tokens = torch.frombuffer(bytearray(self.matcher.compute_logit_bias()), dtype=torch.uint8)
            scores[0, open_tokens[: len(logits)] == 0] = -torch.inf
        if sampling.repetition_penalty != 1:
            seen = torch.tensor([self.request.tokens + self.tokens])
            scores = RepetitionPenaltyLogitsProcessor(float(sampling.repetition_penalty))(seen, scores)
        if sampling.temperature < 1e-5:
            return int(scores.argmax())
        scores = scores / sampling.temperature
        if sampling.top_k:
            scores = TopKLogitsWarper(sampling.top_k)(None, scores)
        if sampling.top_p:
            scores = TopPLogitsWarper(sampling.top_p)(None, scores)
        return int(torch.multinomial(scores.softmax(-1), 1, generator=self.random))

    def _decoded(self) -> str:
        """Decoded after the end of the prompt, since some tokenizers drop a text's first space."""
        decode, before = self.vocabulary.tokenizer.decode, self.request.tokens[-4:]
        return decode(before + self.tokens, skip_special_tokens=True)[len(decode(before, skip_special_tokens=True)) :]

    def accept(self, token: int) -> None:
        sampling = self.request.sampling
        if token in self.vocabulary.ends and not self.request.allowed:
            self.reason = "end"
        else:
            self.tokens.append(token)
            self.text = self._decoded()
            if self.matcher:
                self.matcher.consume_token(token)
            if stops := [at for stop in sampling.stop if (at := self.text.find(stop)) >= 0]:
                self.text, self.reason = self.text[: min(stops)], "stop"
            elif self.matcher and self.matcher.is_stopped():
                self.reason = "end"
            elif len(self.tokens) >= sampling.max_tokens or self.cancelled():
                self.reason = "length"
        if self.request.listener:
            # Hold back half a character, and what may turn out to be the start of a stop string.
            unsure = max(map(len, sampling.stop), default=1) - 1
            settled = len(self.text) if self.reason else max(len(self.text.rstrip("\ufffd")) - unsure, self.said)
            self.request.listener(self.text[self.said : settled])
            self.said = settled


@torch.inference_mode()
def decode(model: Any, rows: list[Row]) -> Iterator[None]:
    """Fills the rows in, and yields between steps."""
    cache = DynamicCache(config=model.config)
    # Sliding-window and state-space caches cannot be cut up by row, so such models compute every prompt whole.
    divisible = all(type(layer) is DynamicLayer for layer in cache.layers)
    known, new = [row.known for row in rows], [row.request.tokens[row.known :] for row in rows]
    past_width, width = max(known), max(map(len, new))
    if past_width:
        _load_pasts(cache, rows, past_width)
    tokens = torch.tensor([[0] * (width - len(ids)) + ids for ids in new])
    mask = torch.tensor(
        [
            [0] * (past_width - old) + [1] * old + [0] * (width - len(ids)) + [1] * len(ids)
            for old, ids in zip(known, new, strict=True)
        ]
    )
    device = "cpu" if model.device.type == "meta" else model.device
    running = list(rows)
    while True:
        positions = (mask.cumsum(1) - 1).clamp(min=0)[:, -tokens.shape[1] :]
        inputs = {"input_ids": tokens, "attention_mask": mask, "position_ids": positions}
        output = model(**{k: v.to(device) for k, v in inputs.items()}, past_key_values=cache, logits_to_keep=1)
        logits = output.logits[:, -1].float().cpu()
        for index, row in enumerate(running):
            if not row.reason:
                row.accept(row.choose(logits[index]))
                if row.reason and row.request.keep_past and divisible:
                    real = mask[index].bool()
                    layers = [(layer.keys[index][:, real], layer.values[index][:, real]) for layer in cache.layers]
                    row.past = Past(int(real.sum()), layers)
        going = [index for index, row in enumerate(running) if not row.reason]
        if not going:
            return
        yield
        if divisible and len(going) < len(running):
            cache.batch_select_indices(torch.tensor(going))
            mask, running = mask[going], [running[index] for index in going]
        latest = torch.tensor([row.tokens[-1:] or [0] for row in running])
        # A pure state-space model passes over this kind of cache, and so must see all its tokens again.
        tokens = latest if getattr(output, "past_key_values", None) is not None else torch.cat([tokens, latest], 1)
        mask = pad(mask, (0, 1), value=1)


def _load_pasts(cache: Any, rows: list[Row], width: int) -> None:
    example = next(row.request.past for row in rows if row.known)
    for layer in range(len(example.layers)):
        keys, values = (
            torch.stack(
                [
                    pad((row.request.past or example).layers[layer][side][:, : row.known], (0, 0, width - row.known, 0))
                    for row in rows
                ]
            )
            for side in (0, 1)
        )
        cache.update(keys, values, layer)

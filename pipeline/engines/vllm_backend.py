"""vLLM's AsyncLLM as a backend that tags, and as one that writes. The engine has a process of its own."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.engines import hardware
from pipeline.engines.options import EngineOptions
from pipeline.engines.types import LIKELIEST, Completion, Rejected, Request, Window
from pipeline.engines.vllm_start import Vllm, logits, refusal, tagging_request


class _AsyncVllm(Vllm):
    @property
    def dead(self) -> bool:
        return bool(self._llm.errored)

    def close(self) -> None:
        self._llm.shutdown()
        self._log.close()

    def _from_engine_args(self, wanted: Any, usage_context: Any) -> Any:
        from vllm.v1.engine.async_llm import AsyncLLM

        return AsyncLLM.from_engine_args(wanted, usage_context=usage_context)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        from vllm.exceptions import VLLMValidationError
        from vllm.v1.engine.exceptions import EngineDeadError

        try:
            yield
        except EngineDeadError as error:
            raise self._death("its log is with the worker's.") from error
        except (VLLMValidationError, ValueError) as error:
            raise refusal(error) from error


class VllmTagger(_AsyncVllm):
    """For a user's own program, whose torch a `ResidentTagger` would change."""

    capacity = 4

    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        super().__init__(folder, options, threads)
        self.batch_tokens = 1024 if self._on_cpu else 16384
        self._start(**hardware.tagging_arguments(self._on_cpu))

    async def tag(self, windows: Sequence[Window]) -> list[np.ndarray | Rejected]:
        return await asyncio.gather(*map(self._tag, windows))

    async def _tag(self, window: Window) -> np.ndarray | Rejected:
        try:
            with self._faults():
                async for result in self._llm.encode(*tagging_request(window), next(self._ids)):
                    rows = logits(result)
        except Rejected as error:
            return error
        return rows


class VllmBackend(_AsyncVllm):
    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        super().__init__(folder, options, threads)
        from transformers import AutoTokenizer

        self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        self.context = hardware.context_length(options, self._config)
        self.capacity = 512 if self._on_cpu else 4096
        self._start(max_model_len=self.context)

    async def complete(self, request: Request) -> Completion:
        said = 0
        with self._faults():
            async for result in self._llm.generate(
                {"type": "token", "prompt_token_ids": request.tokens}, _parameters(request), next(self._ids)
            ):
                output = result.outputs[0]
                if request.listener:
                    request.listener(output.text[said:])
                    said = len(output.text)
        tokens, reason = list(output.token_ids), output.finish_reason
        if reason not in ("stop", "length"):
            raise Rejected(f"vLLM ended the answer with the reason {reason!r}")
        if reason == "stop" and not isinstance(output.stop_reason, str):
            tokens, reason = tokens if request.allowed else tokens[:-1], "end"
        likeliest = {token: rank.logprob for token, rank in output.logprobs[0].items()} if request.rank else None
        computed = len(request.tokens) - (result.num_cached_tokens or 0)
        return Completion(output.text, tokens, reason, computed, likeliest=likeliest)


def _parameters(request: Request) -> Any:
    from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

    sampling = request.sampling
    form = {"regex": sampling.pattern, "grammar": sampling.grammar}
    return SamplingParams(
        max_tokens=sampling.max_tokens,
        temperature=sampling.temperature,
        top_k=sampling.top_k,
        top_p=sampling.top_p or 1.0,
        repetition_penalty=sampling.repetition_penalty,
        seed=sampling.seed,
        stop=list(sampling.stop),
        allowed_token_ids=request.allowed,
        logit_bias={t: b for t, b in zip(request.allowed or (), sampling.bias, strict=False) if b} or None,
        detokenize=request.allowed is None and not request.rank,
        structured_outputs=StructuredOutputsParams(**form) if any(form.values()) else None,
        logprobs=LIKELIEST if request.rank else None,
        output_kind=RequestOutputKind.CUMULATIVE if request.listener else RequestOutputKind.FINAL_ONLY,
        skip_clone=True,
    )

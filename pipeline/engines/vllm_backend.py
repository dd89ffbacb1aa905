"""vLLM's AsyncLLM as a backend that writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pipeline.engines import hardware
from pipeline.engines.options import EngineOptions
from pipeline.engines.types import LIKELIEST, Completion, Rejected, Request
from pipeline.engines.vllm_start import Vllm, refusal


class VllmBackend(Vllm):
    def __init__(self, folder: Path, options: EngineOptions, threads: int) -> None:
        super().__init__(folder, options, threads)
        from transformers import AutoTokenizer
        from vllm.v1.engine.async_llm import AsyncLLM

        self.tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=options.trust_remote_code)
        self.context = hardware.context_length(options, self._config)
        self.capacity = 512 if self._on_cpu else 4096
        self._start(AsyncLLM.from_engine_args, max_model_len=self.context)

    @property
    def dead(self) -> bool:
        return bool(self._llm.errored)

    def close(self) -> None:
        self._llm.shutdown()
        self._log.close()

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

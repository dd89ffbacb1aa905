"""generate: continue a text, or answer it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from pipeline.engines.types import Answer, Prompt, Sampling, Turn
from pipeline.model.locate import Model
from pipeline.records import Record
from pipeline.store import schema
from pipeline.tasks.task import digest


class Generate:
    folder = "generated"
    schema = schema.GENERATED
    quick = False

    def __init__(self, model: Model, prefix: str, chat: bool, sampling: Sampling, seq_length: int | None) -> None:
        self.prefix, self.chat, self.sampling = prefix, chat, sampling
        # Stored rows carry this hash, so its terms and their order are part of the format, the three blanks too.
        drawing = sampling.temperature, sampling.top_k, sampling.top_p, sampling.repetition_penalty, sampling.seed
        options = digest(prefix, chat, sampling.max_tokens, *drawing, sampling.stop, (), (), None, seq_length)
        self.version = f"{model.label} + generate {options[:12]}"

    def fingerprint(self, record: Record) -> str:
        return digest(record.text)

    def select(self, record: Record) -> tuple[None, list[Prompt]]:
        return None, [Prompt(record.text or "", (Turn(self.sampling),), self.prefix, self.chat, may_cut=True)]

    def parse(self, record: Record, state: None, answers: Sequence[Answer], counts: Counter[str]) -> dict[str, Any]:
        (answer,) = answers
        if answer.error:
            return {"status": "error", "error": answer.error, "prompt": record.text}
        return {
            "status": "ok",
            "prompt": record.text,
            "text": answer.texts[0],
            "finish_reason": answer.finish_reasons[0],
            "prompt_cut": answer.prompt_cut,
        }

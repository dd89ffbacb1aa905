"""LoRA training: one answer token for each question."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline.errors import UsageError
from pipeline.model import adapter
from pipeline.model.locate import fetch, find_named
from pipeline.settings import Tuning
from pipeline.tasks import questions

_ROW_LEARNING_RATE = 3e-4  # all prompts end alike, so a faster output layer only swings all its answers together


@dataclass(frozen=True)
class Example:
    text: str
    allowed: tuple[str, ...]
    answer: str


class Learner:
    def __init__(self, tuning: Tuning) -> None:
        import torch
        from peft import LoraConfig, get_peft_model

        torch.manual_seed(tuning.seed)
        self.tuning, self.base = tuning, find_named(tuning.base)
        model, self.tokenizer = adapter.load_base(fetch(self.base), tuning.layers)
        codes = [self.tokenizer.encode(code, add_special_tokens=False) for code in questions.CODES.values()]
        if any(len(code) != 1 for code in codes):
            raise UsageError(f"{tuning.base} cannot be a base: its tokenizer lacks a token for each single byte.")
        self.answer_tokens = [code[0] for code in codes]
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        lora = LoraConfig(r=tuning.rank, lora_alpha=2 * tuning.rank, target_modules="all-linear")
        self.model = get_peft_model(model.to(self.device), lora)
        self.body = model.get_decoder()
        width = model.config.hidden_size
        self.rows = (torch.randn(len(codes), width, device=self.device) / width**0.5).requires_grad_()
        # The final norm's gain differs a hundredfold between bases; this gives the rows a like pace on all.
        self.scale = 1 / float(self.body.norm.weight.detach().pow(2).mean().sqrt())

    def fit(self, epochs: Sequence[Sequence[Example]], report: Callable[[int, int, float], None]) -> None:
        import torch
        from transformers import get_linear_schedule_with_warmup

        shuffle = random.Random(self.tuning.seed).shuffle
        batches = []
        for examples in epochs:
            mixed = list(examples)
            shuffle(mixed)
            epoch = self._batches(mixed)
            shuffle(epoch)
            batches += epoch
        weights = [self.rows, *(weight for weight in self.model.parameters() if weight.requires_grad)]
        groups = [{"params": weights[:1], "lr": _ROW_LEARNING_RATE}, {"params": weights[1:]}]
        optimizer = torch.optim.AdamW(groups, self.tuning.learning_rate, betas=(0.9, 0.98), fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 25, len(batches))
        for number, batch in enumerate(batches, 1):
            answers = torch.tensor([questions.ANSWERS.index(example.answer) for example in batch], device=self.device)
            loss = torch.nn.functional.cross_entropy(self._logits(batch), answers)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            report(number, len(batches), loss.item())

    def predict(self, examples: Sequence[Example]) -> dict[Example, str]:
        import torch

        with torch.inference_mode():
            return {
                example: questions.ANSWERS[index]
                for batch in self._batches(examples)
                for example, index in zip(batch, self._logits(batch).argmax(1).tolist(), strict=True)
            }

    def save(self, folder: Path) -> None:
        from peft import get_peft_model_state_dict
        from safetensors.torch import save_file

        config = self.model.peft_config["default"]
        config.base_model_name_or_path = self.base.name
        config.target_modules = sorted({name.rsplit(".", 1)[-1] for name in config.target_modules})
        config.save_pretrained(folder)
        weights = get_peft_model_state_dict(self.model, save_embedding_layers=False)
        save_file({name: weight.half().cpu() for name, weight in weights.items()}, folder / "adapter_model.safetensors")
        save_file({"rows": (self.rows * self.scale).detach().cpu()}, folder / adapter.HEAD)
        manifest = vars(self.tuning) | {
            "base": self.base.name,
            "revision": self.base.revision,
            "answer_tokens": self.answer_tokens,
            "question_format": questions.FORMAT,
        }
        (folder / adapter.MANIFEST).write_text(json.dumps(manifest) + "\n")

    def _encode(self, example: Example) -> list[int]:
        return self.tokenizer.encode(example.text, split_special_tokens=True)

    def _batches(self, examples: Sequence[Example]) -> list[list[Example]]:
        ordered, size = sorted(examples, key=lambda example: len(self._encode(example))), self.tuning.batch
        return [ordered[start : start + size] for start in range(0, len(ordered), size)]

    def _logits(self, batch: Sequence[Example]) -> Any:
        import torch

        rows = [self._encode(example) for example in batch]
        width = max(map(len, rows))
        # Padding on the right needs no mask: no token looks ahead.
        tokens = torch.tensor([row + [0] * (width - len(row)) for row in rows], device=self.device)
        hidden = self.body(input_ids=tokens, use_cache=False).last_hidden_state
        last = hidden[range(len(rows)), [len(row) - 1 for row in rows]]
        barred = [[answer not in example.allowed for answer in questions.ANSWERS] for example in batch]
        return (last @ self.rows.T * self.scale).masked_fill(torch.tensor(barred, device=self.device), -torch.inf)

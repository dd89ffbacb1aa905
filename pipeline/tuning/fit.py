"""LoRA training: one answer token for each question."""

import json
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from pipeline.errors import UsageError
from pipeline.model import adapter
from pipeline.model.locate import Model, fetch, find_named
from pipeline.tasks import questions
from pipeline.tuning.options import Tuning


@dataclass(frozen=True)
class Example:
    text: str
    allowed: tuple[str, ...]
    answer: str


class Learner:
    def __init__(self, tuning: Tuning, earlier: Model | None = None) -> None:
        """`earlier` is a tuned model to go on from. Its base and shape then replace those of `tuning`."""
        from peft import LoraConfig, get_peft_model, set_peft_model_state_dict
        from safetensors.torch import load

        tuned = earlier.adapter if earlier else None
        if tuned:
            tuning = replace(tuning, **{name: tuned.manifest[name] for name in ("base", "layers", "rank")})
        torch.manual_seed(tuning.seed)
        self.tuning, self.base = tuning, Model(earlier.name, earlier.revision) if earlier else find_named(tuning.base)
        model, self.tokenizer = adapter.load_base(fetch(self.base), tuning.layers)
        codes = [self.tokenizer.encode(code, add_special_tokens=False) for code in questions.CODES.values()]
        if any(len(code) != 1 for code in codes):
            raise UsageError(f"{tuning.base} cannot be a base: its tokenizer lacks a token for each single byte.")
        self.answer_tokens = [code[0] for code in codes]
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        lora = LoraConfig(r=tuning.rank, lora_alpha=2 * tuning.rank, target_modules="all-linear")
        self.model = get_peft_model(model.to(self.device), lora)
        self.body = model.get_decoder()
        # Each answer starts as its own English word, so that what the base knows of those words counts at once.
        words = [self.tokenizer.encode(f" {answer}", add_special_tokens=False)[0] for answer in questions.ANSWERS]
        rows = model.get_output_embeddings().weight.detach()[words]
        self.rows = torch.nn.functional.normalize(rows - rows.mean(0)).requires_grad_()
        # The final norm's gain differs tenfold between bases; this gives the rows a like pace on all.
        self.scale = 1 / float(self.body.norm.weight.detach().pow(2).mean().sqrt())
        if tuned:
            set_peft_model_state_dict(self.model, load(tuned.files["adapter_model.safetensors"]))
            self.rows.data = load(tuned.files[adapter.HEAD])["rows"].to(self.device) / self.scale

    def fit(self, epochs: Sequence[Sequence[Example]], report: Callable[[int, int, float], None]) -> None:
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
        optimizer = torch.optim.AdamW(weights, self.tuning.learning_rate, betas=(0.9, 0.98), fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 25, len(batches))
        for number, batch in enumerate(batches, 1):
            losses = [
                -scores[:, questions.ANSWERS.index(example.answer)]
                for example, scores in zip(batch, self._scores(batch), strict=True)
            ]
            loss = torch.stack([each[-1] for each in losses]).mean()
            # Asking for the answer at the earlier tokens too gives many lessons for the price of one.
            (loss + torch.stack([each[len(each) // 3 :].mean() for each in losses]).mean()).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            report(number, len(batches), loss.item())

    def score(self, examples: Sequence[Example]) -> dict[Example, list[float]]:
        """The log-probability of each of questions.ANSWERS."""
        with torch.inference_mode():
            return {
                example: scores[-1].tolist()
                for batch in self._batches(examples)
                for example, scores in zip(batch, self._scores(batch), strict=True)
            }

    def save(self, folder: Path, head_starts: dict[str, float]) -> None:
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
            "head_starts": head_starts,
            "question_format": questions.FORMAT,
        }
        (folder / adapter.MANIFEST).write_text(json.dumps(manifest) + "\n")

    def _encode(self, example: Example) -> list[int]:
        return self.tokenizer.encode(example.text, split_special_tokens=True)

    def _batches(self, examples: Sequence[Example]) -> list[list[Example]]:
        ordered, size = sorted(examples, key=lambda example: len(self._encode(example))), self.tuning.batch
        return [ordered[start : start + size] for start in range(0, len(ordered), size)]

    def _scores(self, batch: Sequence[Example]) -> list[Any]:
        """For each example, the log-probabilities of the answers after each of its tokens."""
        rows = [self._encode(example) for example in batch]
        width = max(map(len, rows))
        # Padding on the right needs no mask: no token looks ahead.
        tokens = torch.tensor([row + [0] * (width - len(row)) for row in rows], device=self.device)
        logits = self.body(input_ids=tokens, use_cache=False).last_hidden_state @ self.rows.T * self.scale
        barred = [[[answer not in example.allowed for answer in questions.ANSWERS]] for example in batch]
        scores = logits.masked_fill(torch.tensor(barred, device=self.device), -torch.inf).log_softmax(-1)
        return [each[: len(row)] for each, row in zip(scores, rows, strict=True)]

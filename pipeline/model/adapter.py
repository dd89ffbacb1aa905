"""A stored adapter (`question_format` 1): LoRA for the first layers of a causal model, and a row for each answer."""

import hashlib
import json
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

MANIFEST = "recipe_measures.json"
HEAD = "answers.safetensors"
FILES = (MANIFEST, HEAD, "adapter_config.json", "adapter_model.safetensors")


@dataclass(frozen=True)
class Adapter:
    """Held in memory, so that it travels to workers with the job."""

    files: dict[str, bytes] = field(repr=False)

    @property
    def manifest(self) -> dict[str, Any]:
        return json.loads(self.files[MANIFEST])

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(self.files[name] for name in FILES)).hexdigest()[:12]

    def merge(self, base: Path, target: Path) -> None:
        """Write a plain model, in fp32, that either engine can load and quantize."""
        import torch
        from peft import PeftModel
        from safetensors.torch import load

        model, tokenizer = _load_base(base, self.manifest["layers"])
        with tempfile.TemporaryDirectory() as folder:
            for name, content in self.files.items():
                Path(folder, name).write_bytes(content)
            model = PeftModel.from_pretrained(model, folder).merge_and_unload()
        with torch.no_grad():
            rows = load(self.files[HEAD])["rows"] * getattr(model.config, "logits_scaling", 1)
            model.get_output_embeddings().weight[self.manifest["answer_tokens"]] = rows
        model.save_pretrained(target)
        tokenizer.save_pretrained(target)


def _load_base(folder: Path, layers: int) -> tuple[Any, Any]:
    """The base model with only its first layers, and its tokenizer."""
    import torch
    from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

    config = AutoConfig.from_pretrained(folder)
    config.num_hidden_layers = min(layers, config.num_hidden_layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]
    model = AutoModelForCausalLM.from_pretrained(folder, config=config, dtype=torch.float32)
    return model, AutoTokenizer.from_pretrained(folder)

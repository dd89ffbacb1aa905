"""A folder made by `train`: a tagger's weights, and the small tables that go with it.

A tagger of its base's width stores how it differs from the base. One with a `shape` of its own stores its weights.
"""

import hashlib
import io
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.model.adapter import MANIFEST

DEFAULT = Path(__file__).parent / "default"
WEIGHTS = "tagger.npz"
FILES = (MANIFEST, WEIGHTS)
FORMAT = 1  # of the head's columns and the tables' meaning
ARCHITECTURES = ("bert", "roberta", "xlm-roberta")  # those that vLLM can tag with
_SCALE = ":scale"


@dataclass(frozen=True)
class Tagger:
    """Held in memory, so that it travels to workers with the job."""

    files: dict[str, bytes] = field(repr=False)

    @classmethod
    def of(cls, manifest: dict[str, Any], weights: bytes) -> "Tagger":
        return cls({MANIFEST: json.dumps(manifest).encode() + b"\n", WEIGHTS: weights})

    @property
    def manifest(self) -> dict[str, Any]:
        return json.loads(self.files[MANIFEST])

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(self.files[name] for name in FILES)).hexdigest()[:12]

    def load(self, base: Path) -> Any:
        """The tuned encoder, in fp32."""
        import torch

        from pipeline.model import narrow

        layers, outputs, shape = self.manifest["layers"], self.manifest["outputs"], self.manifest.get("shape")
        with np.load(io.BytesIO(self.files[WEIGHTS])) as stored, torch.no_grad():
            if shape:
                model = narrow.build(base, layers, outputs, shape)
                model.load_state_dict({name: torch.from_numpy(weight) for name, weight in stored.items()})
                return model
            model = load_base(base, layers, outputs)
            for name, weight in model.named_parameters():
                if name in stored:
                    weight += torch.from_numpy(stored[name] * stored[name + _SCALE])
        return model

    def merge(self, base: Path, target: Path) -> None:
        """Write a plain model that either engine can load and quantize. It is given token ids, so has no tokenizer."""
        from pipeline.model import narrow

        model = self.load(base)
        if "shape" in self.manifest:
            narrow.tabulate(model)
        model.save_pretrained(target)


def load_base(folder: Path, layers: int, outputs: int) -> Any:
    """The base's first layers, under a head of zeros."""
    from pipeline.engines.encoder import load_encoder

    model = load_encoder(folder, num_hidden_layers=layers, num_labels=outputs)
    for weight in model.classifier.parameters():
        weight.data.zero_()
    return model


def pack_changes(changes: dict[str, np.ndarray]) -> bytes:
    """Tuning moves weights little, so seven bits for each change lose nothing that shows in an answer."""
    arrays: dict[str, Any] = {}
    for name, change in changes.items():
        scale = np.maximum(np.abs(change).max(-1, keepdims=True), 1e-12).astype(np.float32) / 63
        arrays |= {name: np.round(change / scale).astype(np.int8), name + _SCALE: scale}
    return pack(arrays)


def pack(arrays: dict[str, Any]) -> bytes:
    np.savez_compressed(sink := io.BytesIO(), allow_pickle=False, **arrays)
    return sink.getvalue()
